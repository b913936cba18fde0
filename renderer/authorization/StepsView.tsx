import { Check, Ellipsis, Minus, X } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { OAuthFlow } from '../../shared/oauth.ts';
import type { ServerState } from '../../shared/servers.ts';
import { Split } from '../ui/panes.tsx';
import { SafeText } from '../ui/SafeText.tsx';
import { StepDetail } from './StepDetail.tsx';

const OUTCOMES = {
  running: { Icon: Ellipsis, className: 'accent', word: 'under way' },
  done: { Icon: Check, className: 'ok', word: 'done' },
  missed: { Icon: Minus, className: 'dim', word: 'missed' },
  failed: { Icon: X, className: 'error', word: 'failed' },
};

/** The path is what tells one attempt from the next. */
const withoutOrigin = (text: string): string => text.replace(/^https?:\/\/[^/]+/, '');

/** Until the user chooses, it follows the newest flow and its last step. */
export function StepsView({ flows, server }: { flows: OAuthFlow[]; server: ServerState }): ReactNode {
  const newest = flows.at(-1)?.startedAt;
  const [choice, setChoice] = useState<{ newest?: number; flow?: number; step?: number }>({});
  const chosen = choice.newest === newest ? choice : {};
  const flowIndex = chosen.flow ?? flows.length - 1;
  const steps = flows[flowIndex]?.steps ?? [];
  const stepIndex = chosen.step ?? steps.length - 1;
  const step = steps[stepIndex];
  return (
    <Split name="authorization" sizes={['46%', undefined]}>
      <div className="column">
        <div className="toolbar">
          <select
            aria-label="Flow"
            value={flowIndex}
            onChange={({ target }) => setChoice({ newest, flow: Number(target.value) })}
          >
            {flows.map(({ title, startedAt, outcome }, index) => (
              <option key={index} value={index}>
                {title} at {new Date(startedAt).toTimeString().slice(0, 8)}, {OUTCOMES[outcome].word}
              </option>
            ))}
          </select>
        </div>
        <ol className="oauth-steps" aria-label="Steps">
          {steps.map(({ title, summary, outcome, exchange }, index) => {
            const { Icon, className, word } = OUTCOMES[outcome];
            return (
              <li key={index}>
                <button
                  type="button"
                  aria-pressed={index === stepIndex}
                  onClick={() => setChoice({ newest, flow: flowIndex, step: index })}
                >
                  <span className="dim">{index + 1}</span>
                  <Icon size={13} className={className} role="img" aria-label={word} />
                  <span className={outcome === 'failed' ? 'error' : undefined}>{title}</span>
                  <span className="dim clipped mono">
                    <SafeText
                      text={
                        exchange
                          ? `${exchange.status ?? exchange.method} ${withoutOrigin(exchange.url)}`
                          : withoutOrigin(summary)
                      }
                    />
                  </span>
                </button>
              </li>
            );
          })}
        </ol>
      </div>
      <div className="column">
        {step && <StepDetail key={`${flowIndex} ${stepIndex}`} step={step} number={stepIndex + 1} server={server} />}
      </div>
    </Split>
  );
}
