import {
  Check,
  CircleMinus,
  Contrast,
  History,
  type LucideIcon,
  MessageCircleQuestionMark,
  TriangleAlert,
  X,
} from 'lucide-react';
import type { ReactNode } from 'react';
import type { AuditFinding } from '../../shared/audit.ts';
import type { SignKind, Standing } from '../../shared/audit-summary.ts';

const ICONS: Record<SignKind, LucideIcon> = {
  error: X,
  warning: TriangleAlert,
  question: MessageCircleQuestionMark,
  partial: Contrast,
  ok: Check,
  old: History,
  none: CircleMinus,
};

export function signOf({ level, known, answer }: AuditFinding): SignKind {
  if (answer === 'expected') return 'ok';
  if (level === 'note' || known) return 'none';
  return answer === 'open' ? 'question' : level;
}

/** Words with a shape before them, so that their colour never stands alone. */
export function Signed({ sign, children }: { sign: SignKind; children: ReactNode }): ReactNode {
  const Icon = ICONS[sign];
  return (
    <span className="signed" data-sign={sign}>
      <Icon aria-hidden strokeWidth={2.5} />
      {children}
    </span>
  );
}

export function StandingText({ standing: { sign, label } }: { standing: Standing }): ReactNode {
  return <Signed sign={sign}>{label}</Signed>;
}
