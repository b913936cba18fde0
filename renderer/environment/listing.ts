// The rows of the tab: every variable, and what the last run showed of it.
import { type AuditReport, missingVariables, sightings } from '../../shared/audit.ts';
import { describeOrigin, isExposed, type Variable } from '../../shared/environment.ts';

export interface Listed {
  name: string;
  /** Absent for a name that only the last run knows. */
  variable?: Variable;
  source: string;
  seen: string;
  tone?: 'error' | 'warning';
}

/** What needs a look comes first. */
export function listVariables(variables: Variable[], report: AuditReport | undefined): Listed[] {
  const seen = report ? sightings(report) : () => '';
  const known = new Set(variables.map(({ name }) => name));
  const missing = new Set(report && missingVariables(report));
  const tones = new Map(
    report?.findings
      .toReversed()
      .flatMap(({ variable, level }) => (level === 'note' ? [] : [[variable, level] as const])),
  );
  const row = (name: string, source: string, variable?: Variable): Listed => ({
    name,
    variable,
    source,
    seen: seen(name),
    tone: tones.get(name) ?? (missing.has(name) ? 'warning' : undefined),
  });
  const others = (names: Iterable<string>, source: string): Listed[] =>
    [...names].filter((name) => !known.has(name)).map((name) => row(name, source));
  const rows = [
    ...variables.map((variable) =>
      row(variable.name, variable.addedByHost ? 'added by the host' : describeOrigin(variable), variable),
    ),
    ...others(
      report?.policy.variables.filter(({ origin }) => origin === 'added decoy').map(({ name }) => name) ?? [],
      'added decoy',
    ),
    ...others(missing, 'not set'),
    ...others(report?.tracing.added ?? [], 'added by tracing'),
  ];
  const rank = ({ name, variable, tone }: Listed): number =>
    tone && !missing.has(name)
      ? 0
      : variable && isExposed(variable)
        ? 1
        : variable?.passed
          ? 2
          : missing.has(name)
            ? 3
            : 4;
  return rows.toSorted((a, b) => rank(a) - rank(b));
}
