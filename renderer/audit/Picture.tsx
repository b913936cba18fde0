// Where each secret went. Choosing a box shows its finding, and the chosen finding's way stands out.
import './picture.css';
import { type CSSProperties, Fragment, type ReactNode, useMemo } from 'react';
import type { AuditFinding, AuditReport } from '../../shared/audit.ts';
import { keepsEnd, type Picture as Drawing, type PictureLine, pictureOf } from '../../shared/audit-picture.ts';
import { showControls } from '../../shared/format.ts';
import { SafeText } from '../ui/SafeText.tsx';
import { Signed, signOf } from './Sign.tsx';

const LABEL_HEIGHT = 15;
/** With more lines than this, only those of the chosen finding are drawn in full. */
const MOST_CALM_LINES = 8;

interface LinesProps {
  lines: PictureLine[];
  pitch: number;
  rows: number;
  chosen: string | undefined;
  crowded: boolean;
}

function Lines({ lines, pitch, rows, chosen = '', crowded }: LinesProps): ReactNode {
  const heightOf = (row: number): number => (row + 0.5) * pitch;
  const middleOf = ({ from, to }: PictureLine): number => heightOf((from + to) / 2);
  const isChosen = ({ findings }: PictureLine): boolean => findings.includes(chosen);
  const labelled: PictureLine[] = [];
  for (const line of [...lines.filter(isChosen), ...(crowded ? [] : lines)]) {
    const hasRoom = labelled.every((other) => Math.abs(middleOf(other) - middleOf(line)) >= LABEL_HEIGHT);
    if (line.label && hasRoom) labelled.push(line);
  }
  return (
    <div className="picture-lines" aria-hidden>
      <svg viewBox={`0 0 100 ${rows * pitch}`} preserveAspectRatio="none" height={rows * pitch}>
        {lines.map((line) => (
          <path
            key={`${line.from} ${line.to}`}
            d={`M0 ${heightOf(line.from)}C50 ${heightOf(line.from)} 50 ${heightOf(line.to)} 100 ${heightOf(line.to)}`}
            data-tone={line.tone}
            data-weight={isChosen(line) ? 'chosen' : crowded ? 'faint' : undefined}
          />
        ))}
      </svg>
      {labelled.map((line) => (
        <span key={`${line.from} ${line.to}`} className="clipped" style={{ top: middleOf(line) }}>
          <SafeText text={line.label} />
        </span>
      ))}
    </div>
  );
}

interface Props {
  report: AuditReport;
  chosen: string | undefined;
  onChoose: (finding: string) => void;
}

function Box({ box, report, chosen = '', onChoose }: Props & { box: Drawing['columns'][0]['boxes'][0] }): ReactNode {
  const { label, tone, findings: ids } = box;
  const findings: AuditFinding[] = report.findings.filter(({ id }) => ids.includes(id));
  const [gravest] = findings;
  if (!gravest) return <span className="picture-box dim clipped">{label}</span>;
  // Pressing it again goes on to its next finding.
  const next = findings[findings.findIndex(({ id }) => id === chosen) + 1] ?? gravest;
  return (
    <button
      type="button"
      className="picture-box"
      data-tone={tone}
      title={showControls(label)}
      aria-current={ids.includes(chosen)}
      aria-description={showControls(
        findings
          .slice(0, 5)
          .map(({ message }) => message)
          .join(' '),
      )}
      onClick={() => onChoose(next.id)}
    >
      <Signed sign={signOf(gravest)}>
        <code className="clipped" dir={keepsEnd(label) ? 'rtl' : undefined}>
          <bdi dir="ltr">
            <SafeText text={label} />
          </bdi>
        </code>
      </Signed>
    </button>
  );
}

export function Picture(props: Props): ReactNode {
  const { report, chosen } = props;
  const { columns, lines } = useMemo(() => pictureOf(report), [report]);
  const rows = Math.max(1, ...columns.map(({ boxes }) => boxes.length));
  const pitch = rows > 6 ? 25 : rows > 4 ? 31 : 40;
  return (
    <figure
      className="picture ruled"
      aria-label="Where each secret went"
      style={{ '--pitch': `${pitch}px` } as CSSProperties}
    >
      {columns.map(({ title, boxes }, column) => (
        <Fragment key={title}>
          {column > 0 && (
            <Lines
              lines={lines.filter((line) => line.column === column - 1)}
              crowded={lines.length > MOST_CALM_LINES}
              {...{ pitch, rows, chosen }}
            />
          )}
          <div>
            <h3 className="dim clipped">{title}</h3>
            <ul aria-label={title}>
              {boxes.map((box) => (
                <li key={box.label}>
                  <Box {...props} box={box} />
                </li>
              ))}
            </ul>
          </div>
        </Fragment>
      ))}
    </figure>
  );
}
