// A report of the checks as a document, for the text, JSON, SARIF and HTML forms.
import { CHECK_RULES, type CheckRule, specificationOf } from './check-rules.ts';
import { type CheckFinding, type CheckReport, describeTokens, type Difference, tallyOf } from './checks.ts';
import { formatCount, plural } from './format.ts';
import { tallyOfProbes } from './probes.ts';
import { failingFindings, type ReportDocument, type Section } from './reports.ts';

const LARGEST_TOOLS = 10;

export interface Examined extends CheckReport {
  server: string;
  /** Each tool's definition as JSON text, so that the report can serve as a baseline. */
  definitions?: string[];
  incomplete?: boolean;
}

/** The gravest rule first, as the findings come. */
export function byRule(findings: CheckFinding[]): [CheckRule, CheckFinding[]][] {
  const rules = new Set(findings.map(({ rule }) => rule));
  return Array.from(rules, (rule) => [rule, findings.filter((finding) => finding.rule === rule)]);
}

function findingSections({ findings, revision }: CheckReport): Section[] {
  return byRule(findings).map(([rule, found]) => ({
    title: `${CHECK_RULES[rule].title} (${rule})`,
    lines: [
      `Rule: ${CHECK_RULES[rule].says}`,
      `See:  ${specificationOf(rule, revision)}`,
      `Fix:  ${CHECK_RULES[rule].fix}`,
    ],
    rows: found.map(({ level, known, where, message, count }) => [
      known ? 'known' : level,
      where,
      count > 1 ? `${message} (${formatCount(count)} times)` : message,
    ]),
    entries: found.map(({ entry }) => entry),
  }));
}

/** What was there and what is, a row each. */
export function differenceRows(name: string, differences: Difference[]): string[][] {
  return differences.flatMap(({ path, before, after }) => [
    ...(before === undefined ? [] : [[name, path, `- ${before}`]]),
    ...(after === undefined ? [] : [[name, path, `+ ${after}`]]),
  ]);
}

function toolSections({ tools = [], changes }: CheckReport): Section[] {
  const differences = (changes?.tools ?? []).flatMap((change) => differenceRows(change.name, change.differences));
  const sections = [
    changes && {
      title: `Changes since ${changes.since}`,
      lines: changes.tools.length === 0 ? ['The tools are the same.'] : [],
      rows: differences,
    },
    tools.length > 0 && {
      title: 'Tokens',
      lines: [describeTokens(tools) + (tools.length > LARGEST_TOOLS ? ' The largest:' : '')],
      rows: tools.slice(0, LARGEST_TOOLS).map(({ name, tokens }) => [name, formatCount(tokens)]),
    },
  ];
  return sections.flatMap((section) => (section && section.lines.length + section.rows.length > 0 ? section : []));
}

function probeSections({ probes }: CheckReport): Section[] {
  if (!probes) return [];
  const rows = probes.map(({ outcome, name, detail }) => [outcome, name, detail]);
  return [{ title: 'Probes', lines: [tallyOfProbes(probes)], rows }];
}

export function checksDocument(report: Examined): ReportDocument {
  const { server, revision, messages, findings, incomplete } = report;
  const rules = Object.keys(CHECK_RULES) as CheckRule[];
  const explained = findings.map((finding) => {
    const { says, fix } = CHECK_RULES[finding.rule];
    return { ...finding, requirement: says, specification: specificationOf(finding.rule, revision), fix };
  });
  return {
    title: `Checks of ${server}`,
    verdict: `${incomplete ? 'The check did not finish. So far: ' : ''}${tallyOf(report)}.`,
    failed: incomplete === true || failingFindings(report).length > 0,
    incomplete,
    sections: [
      {
        title: 'Server',
        lines: [[server, revision, `${plural(messages, 'message')} checked`].filter(Boolean).join(', ')],
      },
      ...findingSections(report),
      ...probeSections(report),
      ...toolSections(report),
    ],
    findings: findings.map((finding) => ({ ...finding, message: `${finding.where}: ${finding.message}` })),
    rules: Object.fromEntries(rules.map((rule) => [rule, CHECK_RULES[rule].says])),
    ruleHelp: Object.fromEntries(
      rules.map((rule) => [rule, { text: CHECK_RULES[rule].fix, uri: specificationOf(rule, revision) }]),
    ),
    data: { porthole: 'check', format: 1, ...report, findings: explained },
  };
}
