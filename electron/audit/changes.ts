// What a server does now that it did not do in an earlier report.
import { type AuditChanges, type AuditFinding, type AuditReport, type ListChange } from '../../shared/audit.ts';
import { judged } from '../../shared/audit-verdict.ts';
import type { ToolChange } from '../../shared/checks.ts';
import { diffTools, listingOf } from '../checks/tool-diff.ts';
import { type Baseline, compareWithBaseline } from '../reports/baseline.ts';

type Reach = { noise: boolean } & ({ host: string } | { path: string });

/** Temporary files and logs have a new name in each run. */
function withoutSerials(path: string): string {
  return path.replace(/^(\/tmp\/[^/]*?)\w{6,8}(?=\/|$)/, '$1*').replace(/[\da-f-]{8,}|\d{3,}/gi, '*');
}

function changeOf(before: Reach[] | undefined, after: Reach[]): ListChange | undefined {
  if (!before) return undefined;
  const keyOf = (item: Reach): string => ('host' in item ? item.host : withoutSerials(item.path));
  const onlyIn = (list: Reach[], other: Reach[]): string[] => {
    const known = new Set(other.filter(({ noise }) => !noise).map(keyOf));
    return list
      .filter((item) => !item.noise && !known.has(keyOf(item)))
      .map((item) => ('host' in item ? item.host : item.path));
  };
  return { added: onlyIn(after, before), removed: onlyIn(before, after) };
}

function toolChanges({ tools: before }: Baseline, { tools: after }: AuditReport): ToolChange[] {
  if (!before || !after || before.fingerprint === after.fingerprint) return [];
  if (before.definitions) return diffTools(listingOf(before.definitions), listingOf(after.definitions));
  // The first reports kept only names and a fingerprint.
  const byName = (names: string[] = []): Map<string, string> => new Map(names.map((name) => [name, '{}']));
  const changes = diffTools(byName(before.names), byName(after.names));
  return changes.length > 0 ? changes : [{ name: 'A tool', kind: 'changed', differences: [] }];
}

function changesBetween(before: Baseline, after: AuditReport): AuditChanges {
  const [old, now] = [before, after].map(({ package: found }) =>
    [found?.name, found?.version, found?.hash].filter(Boolean).join(' '),
  );
  return {
    since: before.createdAt,
    hosts: changeOf(before.hosts, after.hosts),
    files: changeOf(before.files, after.files),
    programs: changeOf(before.programs, after.programs),
    tools: toolChanges(before, after),
    package: old && now && old !== now ? { before: old, after: now } : undefined,
  };
}

function findingsOf(changes: AuditChanges): AuditFinding[] {
  const warning = (rule: AuditFinding['rule'], where: string, message: string): AuditFinding => ({
    id: `${rule}:${where}`,
    rule,
    level: 'warning',
    variable: null,
    where,
    message,
    known: false,
  });
  const tools = changes.tools.map(({ name, kind, differences }) => {
    const paths = differences.map(({ path }) => path).join(', ');
    return warning('tools-changed', name, `${name} was ${kind} since the baseline${paths && `: ${paths}`}.`);
  });
  const reach = (['hosts', 'files', 'programs'] as const).flatMap((list) =>
    (changes[list]?.added ?? []).map((name) =>
      warning('reach-changed', name, `The ${list.slice(0, -1)} ${name} is new since the baseline.`),
    ),
  );
  return [...tools, ...reach];
}

/** The report with its `changes`, in which only what `before` does not have fails. Any earlier report will do. */
export function compareAudits(report: AuditReport, before: Baseline): AuditReport {
  const changes = changesBetween(before, report);
  const own = report.findings.filter(({ rule }) => rule !== 'tools-changed' && rule !== 'reach-changed');
  const { findings } = compareWithBaseline({ findings: own }, before);
  return judged({ ...report, changes, findings: [...findings, ...findingsOf(changes)] });
}
