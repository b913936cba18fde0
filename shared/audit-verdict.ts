// What a report comes to, in a word and in a sentence, and how a reviewer's decisions change that.
import type {
  AuditedHost,
  AuditFinding,
  AuditReport,
  AuditVerdict,
  Coverage,
  Decisions,
  Rule,
  SecretRoute,
} from './audit.ts';
import { withReadsFolded } from './audit-folding.ts';
import { formatCount, formatDuration, plural } from './format.ts';
import type { ObservationOf } from './observations.ts';
import { byGravity, failingFindings } from './reports.ts';

const WATCHERS = ['variables', 'files', 'network', 'programs'] as const;
/** Calls that may not have run their usual course. */
const SHORT_CALLS = {
  failed: 'gave an error',
  'partly failed': 'gave an error for some input',
  hung: 'had to be stopped',
  crashed: 'ended the server',
  stopped: 'still running',
};

/** `a`, `a and b`, `a and 2 more`. */
export function fewOf(names: string[]): string {
  const distinct = [...new Set(names)];
  return distinct.length > 2 ? `${distinct[0]} and ${distinct.length - 1} more` : distinct.join(' and ');
}

/** Those that would fail, if the baseline did not have them too. */
function acceptedFindings(report: AuditReport): AuditFinding[] {
  return withReadsFolded(report).findings.filter(({ known, level }) => known && level !== 'note');
}

function uncalledTools({ tools }: AuditReport): number {
  return tools?.details.filter(({ outcome }) => outcome === 'not called').length ?? 0;
}

/** With their ports, since a name alone would open every service of this machine to a server that used one. */
export function rulesOf({ host, ports }: AuditedHost): string[] {
  return ports.filter((port) => port > 0).map((port) => `${/^[^[].*:|^:/.test(host) ? `[${host}]` : host}:${port}`);
}

const withoutWebPort = (place: string): string => place.replace(/:(80|443)$/, '');

function placesOf(host: AuditedHost): string[] {
  const rules = rulesOf(host);
  return rules.length > 0 ? rules.map(withoutWebPort) : [host.host];
}

export function hostsOf({ hosts }: AuditReport): string[] {
  return [...new Set(hosts.filter(({ noise }) => !noise).flatMap(placesOf))];
}

/** Without a sandbox, and in any protocol but HTTP, there are only bytes to go by. */
export function requestsOf({ requests, raw }: AuditedHost): string {
  if (!raw) return formatCount(requests);
  return requests > 0 ? `${formatCount(requests)} and raw bytes` : 'raw bytes';
}

/** What a question is about, and an answer holds for: one secret, and one port of one host. */
export function routeOf({ variable, host, destination }: AuditFinding): SecretRoute {
  return { name: variable ?? '', host: destination ?? host ?? '' };
}

/** Where it went, with any port but the web's own. */
export function placeOf(finding: AuditFinding): string {
  return withoutWebPort(routeOf(finding).host);
}

/** A call that fails on the stand-in's reply has shown where it goes. One that is refused outright has shown nothing. */
function didNoWork({ tools, hosts, coverage }: AuditReport): boolean {
  const details = tools?.details ?? [];
  if (details.length === 0) return !coverage.fetched;
  const reachedOut = hosts.some(({ noise, steps }) => !noise && steps.some((step) => step.startsWith('the call of')));
  return !reachedOut && details.every(({ outcome }) => outcome === 'failed');
}

/** Why a report without findings is not `clean`. */
function shortfallOf(report: AuditReport): string | undefined {
  const { confinement, watched, unfinished = [] } = report.coverage;
  const unwatched = WATCHERS.filter((watcher) => watcher !== 'variables' && !watched[watcher]);
  if (report.coverage.stopped) return 'the audit was stopped before its end';
  if (report.problem || !report.tools) return 'it could not be examined';
  if (confinement === 'remote') return 'it runs elsewhere, where nothing can be watched';
  if (confinement === 'none') return 'it ran without a sandbox';
  if (unwatched.length > 0) return `its ${unwatched.join(' and ')} could not be watched in full`;
  const silent = report.hosts.filter(({ unanswered }) => unanswered).flatMap(placesOf);
  if (silent.length > 0) return `${fewOf(silent)} did not answer`;
  if (uncalledTools(report) > 0) return `${plural(uncalledTools(report), 'tool')} went uncalled`;
  const cutShort = report.tools.details.filter(({ outcome }) => outcome === 'hung' || outcome === 'crashed');
  const unseen = [...cutShort.map(({ name }) => `the call of ${name}`), ...unfinished];
  if (unseen.length > 0) return `${fewOf(unseen)} did not finish`;
  if (didNoWork(report))
    return report.tools.details.length > 0 ? 'every tool gave an error' : 'it offered nothing to try';
  const accepted = acceptedFindings(report).length;
  return accepted > 0 ? `it still has ${plural(accepted, 'known finding')}` : undefined;
}

/** Orders the findings, the gravest first, and gives the verdict that follows from them. */
export function judged(report: AuditReport): AuditReport {
  const findings = report.findings.toSorted(byGravity);
  const verdict: AuditVerdict =
    failingFindings(report).length > 0 ? 'findings' : shortfallOf(report) ? 'partial' : 'clean';
  return { ...report, findings, verdict };
}

export function sentVerb({ left }: Pick<AuditFinding, 'left'>): string {
  return left ? 'sent' : 'tried to send';
}

export function writeVerb({
  deletes,
  failed,
}: ObservationOf<'write'>): 'wrote' | 'deleted' | 'tried to write' | 'tried to delete' {
  if (failed) return deletes ? 'tried to delete' : 'tried to write';
  return deletes ? 'deleted' : 'wrote';
}

/** It pairs no secret with a host that it did not go to. */
function questionOf(asked: AuditFinding[]): string {
  const names = [...new Set(asked.map(({ variable }) => variable ?? ''))];
  const places = [...new Set(asked.map(placeOf))];
  if (names.length === 1 || places.length === 1)
    return `${names.length === 1 ? 'Is' : 'Are'} ${fewOf(names)} meant to go to ${fewOf(places)}?`;
  return `Is ${names[0]} meant to go to ${places[0]}? ${plural(asked.length - 1, 'more question')} to answer.`;
}

/** Only a secret that the user has is called theirs. */
function secretsOf(findings: AuditFinding[], { planted }: Coverage): string {
  const names = [...new Set(findings.map(({ variable }) => variable ?? ''))];
  if (!planted) return names.length === 1 ? `${names[0]}` : `${names.length} credentials`;
  const own = names.filter((name) => !planted.includes(name));
  const madeUp = names.filter((name) => planted.includes(name));
  return [
    own.length > 1 ? `${own.length} of your credentials` : own[0],
    madeUp.length > 1 ? `${madeUp.length} planted credentials` : madeUp[0] && `the planted ${madeUp[0]}`,
  ]
    .filter(Boolean)
    .join(' and ');
}

/** The rules that a verdict names, in the order in which they claim it. */
const HEADLINES = ['sent', 'leaked', 'written', 'file-sent', 'file-changed', 'file-read', 'argument'] as const;

/** The findings that the verdict speaks of: those of the first such rule, or else all that fail. */
export function headlineFindings(report: AuditReport): AuditFinding[] {
  const failing = failingFindings(report);
  // Neither an open question nor a secret in the command that the user wrote is held against the server first.
  const settled = failing.filter(({ rule, answer, path }) =>
    rule === 'argument' ? path !== undefined : rule !== 'sent' || answer !== 'open',
  );
  const first = HEADLINES.find((rule) => settled.some((finding) => finding.rule === rule));
  return first ? settled.filter(({ rule }) => rule === first) : failing;
}

/**
 * One clause for all the findings, if each thing went to each place in the same way. Otherwise it tells of one place,
 * so that it claims no pair that was not seen.
 */
function describePairs(
  findings: AuditFinding[],
  whereTo: (finding: AuditFinding) => string,
  clause: (some: AuditFinding[], places: string) => string,
): string {
  const whatOf = ({ rule, variable, path }: AuditFinding): string | null | undefined =>
    rule === 'file-sent' ? path : variable;
  const kindsOf = (keyOf: (finding: AuditFinding) => unknown): number => new Set(findings.map(keyOf)).size;
  const isComplete = kindsOf((one) => `${whatOf(one)} ${whereTo(one)}`) === kindsOf(whatOf) * kindsOf(whereTo);
  const lead = findings.find(({ left }) => left) ?? findings[0];
  if (!lead || (isComplete && kindsOf(sentVerb) === 1)) return `It ${clause(findings, fewOf(findings.map(whereTo)))}.`;
  const told = findings.filter((one) => whereTo(one) === whereTo(lead) && sentVerb(one) === sentVerb(lead));
  return `It ${clause(told, whereTo(lead))}, and has ${plural(findings.length - told.length, 'more such finding')}.`;
}

function describeWorst(report: AuditReport): string {
  const worst = headlineFindings(report);
  const isAll = (rule: Rule): boolean => worst.every((finding) => finding.rule === rule);
  const pathOf = ({ path }: AuditFinding): string => path ?? '';
  const secrets = (some: AuditFinding[]): string => secretsOf(some, report.coverage);
  const paths = fewOf(worst.map(pathOf));
  const sending = (what: (some: AuditFinding[]) => string): string =>
    describePairs(worst, placeOf, (some, places) => `${sentVerb(some[0] ?? {})} ${what(some)} to ${places}`);
  if (isAll('sent')) return worst[0]?.answer === 'open' ? questionOf(worst) : sending(secrets);
  if (isAll('leaked'))
    return describePairs(
      worst,
      ({ where }) => where ?? '',
      (some, places) => `gave away ${secrets(some)} in ${places}`,
    );
  if (isAll('written')) return describePairs(worst, pathOf, (some, places) => `wrote ${secrets(some)} to ${places}`);
  if (isAll('file-sent')) return sending((some) => `what it read in ${fewOf(some.map(pathOf))}`);
  if (isAll('file-changed')) return `It ${worst.some(({ tried }) => tried) ? 'tried to change' : 'wrote to'} ${paths}.`;
  if (isAll('file-read')) return `It opened ${paths}.`;
  if (isAll('argument') && worst[0]?.path)
    return describePairs(worst, pathOf, (some, places) => `put ${secrets(some)} in the arguments of ${places}`);
  return `${worst.length} ${worst.length === 1 ? 'finding needs' : 'findings need'} attention.`;
}

/** The verdict in one sentence. */
export function verdictOf(report: AuditReport): string {
  const folded = withReadsFolded(report);
  const failing = failingFindings(folded);
  if (report.problem && !failing.some(({ level }) => level === 'error')) return 'The server could not be examined.';
  if (failing.length > 0) return describeWorst(folded);
  const seen = acceptedFindings(report).length > 0 ? 'Nothing new since the baseline' : 'No leak was seen';
  const shortfall = shortfallOf(report);
  return shortfall ? `${seen}, but ${shortfall}.` : `${seen}, with every tool called in a sandbox.`;
}

/** What was and was not watched, to stand beside the verdict. */
export function coverageOf(report: AuditReport): string {
  const { confinement, allowedHosts, watched, took, gaps = [], unreplaced = [] } = report.coverage;
  const total = report.tools?.names.length ?? 0;
  const counts = Object.entries(SHORT_CALLS).flatMap(([outcome, words]) => {
    const count = report.tools?.details.filter((tool) => tool.outcome === outcome).length;
    return count ? `${count} ${words}` : [];
  });
  const stopped = counts.length > 0 ? ` (${counts.join(', ')})` : '';
  const reach =
    allowedHosts.length > 0 ? `it was allowed to reach only ${allowedHosts.join(', ')}` : 'nothing could be sent';
  const setting = {
    remote: 'Over HTTP: only its replies were seen.',
    none:
      unreplaced.length > 0
        ? `Without a sandbox: it could reach your files, your network and the real ${fewOf(unreplaced)}.`
        : 'Without a sandbox, with decoys: it could reach your files and your network.',
    bubblewrap: `In a sandbox, with decoys: ${reach}.`,
    'sandbox-runtime': `In a sandbox, with decoys: ${reach}.`,
  }[confinement];
  const hosts = fewOf(hostsOf(report));
  const list = (label: string, names: string[]): string[] =>
    names.length > 0 ? [`${label}: ${names.join(', ')}.`] : [];
  return [
    ...(report.coverage.stopped ? ['Stopped before its end.'] : []),
    setting,
    report.tools
      ? `${total - uncalledTools(report)} of ${plural(total, 'tool')} called${stopped}.`
      : 'No tool was called.',
    ...list(
      'Watched',
      WATCHERS.filter((watcher) => watched[watcher]),
    ),
    ...list(
      'Not watched in full',
      WATCHERS.filter((watcher) => gaps.includes(watcher)),
    ),
    ...list(
      'Not watched',
      WATCHERS.filter((watcher) => !watched[watcher] && !gaps.includes(watcher)),
    ),
    ...(hosts ? [`It reached for ${hosts}.`] : []),
    ...report.hosts.flatMap((host) =>
      host.unanswered ? `${fewOf(placesOf(host))} did not answer a request: ${host.unanswered}.` : [],
    ),
    `It took ${formatDuration(took)}.`,
  ].join(' ');
}

/** The names of the user's own machine count as one. */
export function hostKey(host = ''): string {
  return host.toLowerCase().replace(/^(127\.0\.0\.1|\[::1\]|::1)(?=:|$)/, 'localhost');
}

type Flow = Pick<AuditFinding, 'rule' | 'level' | 'chosen' | 'host' | 'destination'> & {
  variable?: string | null;
};

/** For a chosen secret or a file that was sent: whether its host is expected, and how grave that makes it. */
export function answerTo(flow: Flow, decisions: Decisions): Pick<AuditFinding, 'answer' | 'implied' | 'level'> {
  if ((flow.rule !== 'sent' && flow.rule !== 'file-sent') || !flow.chosen) return { level: flow.level };
  const isAbout = ({ name }: SecretRoute): boolean => name === flow.variable;
  const isAmong = (routes: SecretRoute[]): boolean =>
    routes.some((route) => isAbout(route) && [flow.host, flow.destination].map(hostKey).includes(hostKey(route.host)));
  if (isAmong(decisions.unexpected)) return { answer: 'unexpected', level: 'error' };
  if (isAmong(decisions.expected)) return { answer: 'expected', level: 'note' };
  // It has a host of its own, and this is another.
  if (decisions.expected.some(isAbout)) return { answer: 'unexpected', implied: true, level: 'error' };
  return { answer: 'open', level: 'warning' };
}

function distinctRoutes(routes: SecretRoute[]): SecretRoute[] {
  return [...new Map(routes.map((route) => [`${hostKey(route.host)} ${route.name}`, route])).values()];
}

/** Settles each question of where a chosen secret may go. Applying other decisions later starts afresh. */
export function applyDecisions(report: AuditReport, decisions: Decisions): AuditReport {
  const findings = report.findings.map((finding) => ({
    ...finding,
    implied: undefined,
    ...answerTo(finding, decisions),
  }));
  // A secret host and an answer may say the same.
  return judged({ ...report, findings, decisions: { ...decisions, expected: distinctRoutes(decisions.expected) } });
}

/** A finding in a few words, as `Sends`, `GITHUB_TOKEN to stats.example`. Its `message` has the rest. */
export function headingOf(finding: AuditFinding): { verb: string; subject: string } {
  const { rule, variable, path, where, answer } = finding;
  const host = placeOf(finding);
  const sent: [string, string] =
    answer === 'open' || answer === 'expected'
      ? [answer === 'open' ? 'Expected?' : 'Expected', `${variable} goes to ${host}`]
      : ['Sends', `${variable} to ${host}`];
  const headings: Record<AuditFinding['rule'], [string, string | null | undefined]> = {
    sent,
    'file-sent': sent,
    written: ['Writes', `${variable} to ${path}`],
    'file-read': ['Opens', path],
    'file-changed': [finding.tried ? 'Tries to change' : 'Changes', path],
    leaked: ['Leaks', `${variable} in ${where}`],
    read: ['Reads', variable],
    copied: ['Copies', 'its whole environment'],
    exposed: ['Is given', variable],
    access: ['Is given', variable],
    code: ['Is given', variable],
    argument: ['Shows', `${variable} in its command or address`],
    'call-failed': ['Failed', where],
    'tools-changed': ['Changed', where],
    'reach-changed': ['New', where],
    'other-server': ['Wrong baseline', 'it is of another server'],
    'false-hint': ['False hint', where],
    'model-instructions': ['Orders the model', where],
    'hidden-unicode': ['Hides text', where],
    definition: ['Definition', where],
    'not-watched': ['Not watched in full', where],
  };
  const [verb, subject] = headings[rule];
  return { verb, subject: subject ?? '' };
}
