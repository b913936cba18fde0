// The checks that ask: requests that a server has to refuse or survive.
import type { CheckFinding, CheckReport, ProbeResult } from './checks.ts';
import { type Circumstances, type Stamp, whyOld } from './stamp.ts';

const OUTCOMES: ProbeResult['outcome'][] = ['failed', 'passed', 'not applicable', 'not run'];

export interface Probed {
  probes: ProbeResult[];
  stamp: Stamp;
}

export function tallyOfProbes(probes: ProbeResult[]): string {
  return OUTCOMES.flatMap((outcome) => {
    const { length } = probes.filter((probe) => probe.outcome === outcome);
    return length > 0 ? `${length} ${outcome}` : [];
  }).join(', ');
}

/** Each failed probe becomes a finding, so that exit statuses and baselines count it. */
export function withProbes<Report extends CheckReport>(report: Report, probes: ProbeResult[] | undefined): Report {
  if (!probes) return report;
  const findings = probes
    .filter(({ outcome }) => outcome === 'failed')
    .map(({ rule, name, detail }): CheckFinding => ({
      id: `${rule}:${name}`,
      rule,
      level: 'error',
      where: name,
      message: detail,
      count: 1,
    }));
  return { ...report, probes, findings: [...findings, ...report.findings] };
}

export function withFreshProbes(report: CheckReport, probed: Probed | undefined, now: Circumstances): CheckReport {
  return probed && !whyOld(probed.stamp, now) ? withProbes(report, probed.probes) : report;
}
