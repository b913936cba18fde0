// A secret that was read and then got out is one fact to a reader, though the stored report keeps both rules.
import type { AuditFinding, AuditReport } from './audit.ts';
import { byGravity } from './reports.ts';
import { fileOf } from './sandbox-policy.ts';

/** Folding never hides a read behind something that is milder, or that only the baseline excuses, nor cites a later one. */
function tellsOf(escape: AuditFinding, read: AuditFinding): boolean {
  return (
    ['sent', 'written', 'leaked'].includes(escape.rule) &&
    fileOf(escape.variable ?? '') === read.variable &&
    !escape.beforeRead &&
    byGravity(escape, read) <= 0 &&
    (read.known === true || !escape.known)
  );
}

/** Each such read becomes the first sentence of the findings that it led to. */
export function withReadsFolded(report: AuditReport): AuditReport {
  const reads = report.findings.filter(({ rule }) => rule === 'read' || rule === 'file-read');
  const folded = new Set<AuditFinding>();
  const findings = report.findings.map((finding) => {
    const read = reads.find((candidate) => tellsOf(finding, candidate));
    if (!read) return finding;
    folded.add(read);
    return { ...finding, message: `${read.message} ${finding.message}` };
  });
  return { ...report, findings: findings.filter((finding) => !folded.has(finding)) };
}
