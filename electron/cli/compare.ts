import { renderDocument } from '../reports/render.ts';
import { compareCaptures } from '../scripts/comparison.ts';
import type { Context } from './planning.ts';
import { formatOf } from './report-format.ts';
import { EXIT } from './terminal.ts';

export async function compare({ invocation: { flags, operands }, terminal }: Context): Promise<number> {
  const format = formatOf(flags);
  const [before = '', after = ''] = operands;
  const report = await compareCaptures(before, after, flags.ignore);
  await terminal.write(renderDocument(report, format));
  return report.failed ? EXIT.failed : EXIT.fine;
}
