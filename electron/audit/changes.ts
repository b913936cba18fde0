// What a server does now that it did not do in an earlier report.
import { basename } from 'node:path';
import { type AuditChanges, type AuditFinding, type AuditReport, type ListChange } from '../../shared/audit.ts';
import { hostKey, judged } from '../../shared/audit-verdict.ts';
import type { ToolChange } from '../../shared/checks.ts';
import { byGravity } from '../../shared/reports.ts';
import { isOwnMachine, withPort } from '../base/host-rules.ts';
import { diffTools, listingOf } from '../checks/tool-diff.ts';
import { type Baseline, compareWithBaseline, factOf } from '../reports/baseline.ts';

/** From here on the system hands out ports, another in each run. */
const FIRST_RANDOM_PORT = 32_768;

type Reach = { noise: boolean } & ({ host: string } | { path: string });

/** Temporary files and logs have a new name in each run. */
function withoutSerials(path: string): string {
  return path.replace(/^(\/tmp\/[^/]*?)\w{6,8}(?=\/|$)/, '$1*').replace(/[\da-f-]{8,}|\d{3,}/gi, '*');
}

/** Only a run that is `whole` shows that something is gone. */
function changeOf(before: Reach[] | undefined, after: Reach[], whole: boolean): ListChange | undefined {
  if (!before) return undefined;
  const keyOf = (item: Reach): string => ('host' in item ? hostKey(item.host) : withoutSerials(item.path));
  const onlyIn = (list: Reach[], other: Reach[]): string[] => {
    const known = new Set(other.filter(({ noise }) => !noise).map(keyOf));
    const only = list.filter((item) => !item.noise && !known.has(keyOf(item)));
    return [...new Set(only.map((item) => ('host' in item ? item.host : item.path)))];
  };
  return { added: onlyIn(after, before), removed: whole ? onlyIn(before, after) : [] };
}

/** A new port of a known host counts as a new host. */
function hostChanges(
  { hosts: before }: Baseline,
  { hosts: after }: AuditReport,
  whole: boolean,
): ListChange | undefined {
  type Hosts = NonNullable<typeof before>;
  const portsOnlyIn = (list: Hosts, other: Hosts): string[] =>
    list.flatMap(({ host, ports = [], noise }) => {
      const same = other.filter((item) => hostKey(item.host) === hostKey(host) && !item.noise && item.ports);
      const known = same.flatMap((item) => item.ports ?? []);
      const isKnown = (port: number): boolean =>
        known.some((old) => old === port || (isOwnMachine(hostKey(host)) && Math.min(old, port) >= FIRST_RANDOM_PORT));
      return noise || same.length === 0
        ? []
        : ports.filter((port) => !isKnown(port)).map((port) => withPort(host, port));
    });
  const names = changeOf(before, after, whole);
  if (!before || !names) return undefined;
  return {
    added: [...names.added, ...portsOnlyIn(after, before)],
    removed: [...names.removed, ...(whole ? portsOnlyIn(before, after) : [])],
  };
}

/** By name and content, since a baseline may come from another folder. */
function codeChanges({ code: before }: Baseline, { code: after }: AuditReport): string[] | undefined {
  const keyOf = ({ path = '', hash }: { path?: string; hash?: string }): string => `${hash} ${path && basename(path)}`;
  const known = new Set(before?.map(keyOf));
  const isKnown = ({ path, hash }: { path: string; hash?: string }): boolean =>
    hash !== undefined && (known.has(keyOf({ path, hash })) || known.has(keyOf({ hash })));
  return before && after?.filter((file) => !isKnown(file)).map(({ path }) => path);
}

function toolChanges({ tools: before }: Baseline, { tools: after }: AuditReport): ToolChange[] {
  if (!before || !after || before.fingerprint === after.fingerprint) return [];
  if (before.definitions) return diffTools(listingOf(before.definitions), listingOf(after.definitions));
  // The first reports kept only names and a fingerprint.
  const byName = (names: string[] = []): Map<string, string> => new Map(names.map((name) => [name, '{}']));
  const changes = diffTools(byName(before.names), byName(after.names));
  return changes.length > 0 ? changes : [{ name: 'A tool', kind: 'changed', differences: [] }];
}

type Earlier = Baseline['findings'][number];

/** What a comparison itself found is not the server's. */
const isOwn = ({ id }: Earlier): boolean => !/^((tools|reach)-changed|other-server)(:|$)/.test(id);
/** Other notes tell more of the machine than of the server. */
const isNotable = ({ id, level }: Earlier): boolean => level !== 'note' || /^(sent|file-sent|read|copied)\b/.test(id);

function findingChanges(before: Baseline, after: AuditReport, whole: boolean): AuditChanges['findings'] {
  const byId = (findings: Earlier[]): Map<string, Earlier> =>
    new Map(findings.filter(isOwn).map((finding) => [factOf(finding), finding]));
  const [old, now] = [byId(before.findings), byId(after.findings)];
  const told = (among: Map<string, Earlier>, test: (finding: Earlier) => boolean): string[] =>
    [...among.values()]
      .filter((finding) => isNotable(finding) && test(finding))
      .map(({ id, message }) => message ?? id);
  const isNew = (finding: Earlier): boolean => !old.has(factOf(finding));
  return {
    added: told(now, isNew),
    graver: told(now, (finding) => !isNew(finding) && byGravity(finding, old.get(factOf(finding)) ?? finding) < 0),
    removed: whole ? told(old, (finding) => !now.has(factOf(finding))) : [],
  };
}

/** How the run and each of its steps ended. */
function outcomesOf({ problem, tools, coverage }: Baseline): Map<string, string> {
  return new Map([
    ['the server', problem ? 'could not be examined' : 'examined'],
    ...(tools?.details ?? []).map(({ name, outcome }) => [`the call of ${name}`, outcome] as const),
    ...(coverage?.unfinished ?? []).map((step) => [step, 'did not finish'] as const),
  ]);
}

function outcomeChanges(earlier: Baseline, later: AuditReport): AuditChanges['outcomes'] {
  if (earlier.coverage?.stopped || later.coverage.stopped) return [];
  const [old, now] = [outcomesOf(earlier), outcomesOf(later)];
  // A step that finishes is not listed. A tool that only one report has is a change of tools.
  const usual = (step: string): string | undefined =>
    step.startsWith('the call of ') || !earlier.coverage || earlier.problem || later.problem ? undefined : 'finished';
  const steps = [...new Set([...old.keys(), ...now.keys()])].flatMap((step) => {
    const [before, after] = [old.get(step) ?? usual(step), now.get(step) ?? usual(step)];
    return before && after && before !== after ? { step, before, after } : [];
  });
  const inWords = (isWatched: boolean): string => (isWatched ? 'watched' : 'not watched in full');
  const watchers = Object.entries(later.coverage.watched)
    .filter(([name, isWatched]) => earlier.coverage?.watched?.[name] === !isWatched)
    .map(([name, isWatched]) => ({ step: `its ${name}`, before: inWords(!isWatched), after: inWords(isWatched) }));
  return [...steps, ...watchers];
}

export function changesBetween(before: Baseline, after: AuditReport): AuditChanges {
  const whole = !after.problem && !after.coverage.stopped;
  const [old, now] = [before, after].map(({ package: found }) =>
    [found?.name, found?.version, found?.hash].filter(Boolean).join(' '),
  );
  return {
    since: before.createdAt,
    code: codeChanges(before, after),
    hosts: hostChanges(before, after, whole),
    files: changeOf(before.files, after.files, whole),
    programs: changeOf(before.programs, after.programs, whole),
    findings: findingChanges(before, after, whole),
    outcomes: outcomeChanges(before, after),
    tools: toolChanges(before, after),
    package: old && now && old !== now ? { before: old, after: now } : undefined,
  };
}

const warning = (rule: AuditFinding['rule'], where: string, message: string): AuditFinding => ({
  id: `${rule}:${where}`,
  rule,
  level: 'warning',
  variable: null,
  where,
  message,
  known: false,
});

function findingsOf(changes: AuditChanges): AuditFinding[] {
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

/** Says so if the baseline is of another server. One that was only renamed or moved is still the same. */
export function whyForeign(
  { server: before }: Baseline,
  { server: now }: Pick<AuditReport, 'server'>,
): string | undefined {
  const commandOf = (target: string): string => target.replaceAll(/\[masked:[^\]]*\]/g, '');
  if (!before?.name || !now.name || before.name === now.name) return undefined;
  if (commandOf(before.target) === commandOf(now.target)) return undefined;
  return `The baseline is a report of ${before.name} (${before.target}), and this server is ${now.name}.`;
}

/** The report with its `changes`, in which only what `before` does not have fails. Any earlier report of the server will do. */
export function compareAudits(report: AuditReport, before: Baseline): AuditReport {
  const changes = changesBetween(before, report);
  const own = report.findings.filter(isOwn);
  const foreign = whyForeign(before, report);
  if (foreign) {
    const finding = warning('other-server', 'the baseline', `${foreign} It accepts nothing.`);
    return judged({ ...report, changes, findings: [...own, finding] });
  }
  const { findings } = compareWithBaseline({ findings: own }, before);
  return judged({ ...report, changes, findings: [...findings, ...findingsOf(changes)] });
}
