import { REPORT_FORMATS, type ReportFormat } from '../../shared/reports.ts';
import type { Invocation } from './arguments.ts';
import { usageError } from './grammar/command.ts';

export function formatOf({ format: named, json }: Invocation['flags']): ReportFormat {
  const format = REPORT_FORMATS.find((known) => known === (named ?? (json ? 'json' : 'text')));
  if (format && (!json || format === 'json' || format === 'sarif')) return format;
  throw usageError(`--format takes one of ${REPORT_FORMATS.join(', ')}, and --json is short for --format json.`);
}
