import { showControls } from '../../shared/format.ts';

export interface TestCase {
  name: string;
  /** In milliseconds. */
  took: number;
  failures: string[];
  /** Why it was not tried, if it was not. */
  skipped?: string;
  remarks: string[];
}

/** XML cannot hold control characters or half a surrogate pair at all, even as a character reference. */
function escape(text: string): string {
  return showControls(text)
    .replace(/[\p{Cs}\uFFFE\uFFFF]/gu, '\uFFFD')
    .replace(/[&<>"\n]/g, (character) => `&#${character.charCodeAt(0)};`);
}

const seconds = (ms: number): string => (ms / 1000).toFixed(3);

export function toJunit(title: string, cases: TestCase[]): string {
  const suite = escape(title);
  const elements = cases.map(({ name, took, failures, skipped, remarks }) => {
    const inside = [
      failures.length > 0 && `<failure message="${escape(failures[0] ?? '')}">${escape(failures.join('\n'))}</failure>`,
      skipped !== undefined && `<skipped message="${escape(skipped)}"/>`,
      remarks.length > 0 && `<system-out>${escape(remarks.join('\n'))}</system-out>`,
    ].filter(Boolean);
    return `    <testcase classname="${suite}" name="${escape(name)}" time="${seconds(took)}">${inside.join('')}</testcase>\n`;
  });
  const failed = cases.filter(({ failures }) => failures.length > 0).length;
  const skipped = cases.filter((tried) => tried.skipped !== undefined).length;
  const time = seconds(cases.reduce((sum, { took }) => sum + took, 0));
  const counts = `tests="${cases.length}" failures="${failed}" errors="0"`;
  return `<?xml version="1.0" encoding="UTF-8"?>
<testsuites ${counts} time="${time}">
  <testsuite name="${suite}" ${counts} skipped="${skipped}" time="${time}">
${elements.join('')}  </testsuite>
</testsuites>
`;
}
