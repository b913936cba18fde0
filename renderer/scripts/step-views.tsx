// The parts of a step as an audience sees them. They take plain data and ask the main process for nothing.
import './step-views.css';
import type { ReactNode } from 'react';
import { clip, formatCount, formatDuration, formatSize, oneLine, plural } from '../../shared/format.ts';
import { indentJson, JsonNode } from '../../shared/json.ts';
import type { Listing, PlainPart } from '../../shared/plain-result.ts';
import { type ShownOutcome, type Step, STEP_METHODS, TOOL_ERROR } from '../../shared/scripts.ts';
import { MarkdownText } from '../content/Markdown.tsx';
import { ProblemView } from '../ui/notices.tsx';
import { SafeText } from '../ui/SafeText.tsx';

const MOST_ARGUMENTS = 30;
const UNCHECKED = 'An expectation needs a value that is masked or was not kept. Run the step again to check it.';

type Titled = Pick<Step, 'title' | 'note'>;

function Note({ note }: Pick<Step, 'note'>): ReactNode {
  return (
    note && (
      <div className="dim wrapped slide-note" tabIndex={0}>
        <MarkdownText text={note} plain={<SafeText text={note.trim()} />} />
      </div>
    )
  );
}

/** `children` stand beside the title. */
export function StepHeading({ title, note, children }: Titled & { children?: ReactNode }): ReactNode {
  return (
    <header className="slide-head">
      <div className="row">
        <h1 className="grow wrapped">
          <SafeText text={title} />
        </h1>
        {children}
      </div>
      <Note note={note} />
    </header>
  );
}

export function TitleSlide({ title, note }: Titled): ReactNode {
  return (
    <header className="grow title-slide">
      <h1 className="wrapped">
        <SafeText text={title} />
      </h1>
      <Note note={note} />
    </header>
  );
}

/** `sent` is the step's outcome once it has one, where references are filled in. */
export function StepRequest({
  step,
  sent,
}: {
  step: Pick<Step, 'kind' | 'server' | 'tool'>;
  sent: Pick<ShownOutcome, 'subject' | 'arguments' | 'response' | 'problem'>;
}): ReactNode {
  const members = [...JsonNode.of(sent.arguments).members];
  const wasCalled = sent.response !== undefined || sent.problem?.code === 'rpc';
  return (
    <section className="slide-request stack" aria-label="Request" tabIndex={0}>
      <h2 className="dim">
        {step.kind === 'app' ? 'tools/call to the App of' : `${STEP_METHODS[step.kind] || 'request'} to`}{' '}
        <SafeText text={step.server} />
      </h2>
      <code className="slide-subject wrapped">
        <SafeText text={sent.subject} />
      </code>
      {step.tool !== undefined && (
        <p className="wrapped">
          <span className="dim">{wasCalled ? 'The model called' : 'The model is expected to call'}</span>{' '}
          <code>
            <SafeText text={step.tool} />
          </code>
        </p>
      )}
      {members.slice(0, MOST_ARGUMENTS).map(([name, value]) => (
        <pre key={name}>
          <span className="accent">
            <SafeText text={name} />
          </span>{' '}
          <SafeText text={clip(value.string ?? indentJson(value.raw), 2000)} />
        </pre>
      ))}
      {members.length > MOST_ARGUMENTS && <p className="dim">and {members.length - MOST_ARGUMENTS} more</p>}
    </section>
  );
}

export function Verdict({ outcome: { failures, unchecked, took, changed } }: { outcome: ShownOutcome }): ReactNode {
  if (unchecked && failures.length === 0)
    return (
      <span className="dim" title={UNCHECKED}>
        not checked
      </span>
    );
  if (changed && failures.length === 0) return <span className="warning">changed</span>;
  return failures.length > 0 ? (
    <span className="error">failed</span>
  ) : (
    <span className="dim">{formatDuration(took)}</span>
  );
}

/** An audience is told of a leak only where that is the point of the step. */
export function isAboutLeaks({ decoys, expect }: Pick<Step, 'decoys' | 'expect'>): boolean {
  return Boolean(decoys ?? expect.leaks);
}

/** What there is to say above a result: its error, what was expected in vain, and remarks. `children` follow the error. */
export function OutcomeNotes({
  outcome: { problem, failures, remark, answer, leaks },
  showsLeaks,
  aboveResult,
  children,
}: {
  outcome: Pick<ShownOutcome, 'problem' | 'failures' | 'remark' | 'answer' | 'leaks'>;
  showsLeaks: boolean;
  /** The result follows, so its error is not quoted. */
  aboveResult?: boolean;
  children?: ReactNode;
}): ReactNode {
  return (
    <>
      {problem && <ProblemView problem={problem} />}
      {children}
      {failures
        .filter(
          (failure) => !problem || (failure !== problem.message && failure !== oneLine(clip(problem.message, 200))),
        )
        .map((failure) => (aboveResult && failure.startsWith(TOOL_ERROR) ? `${TOOL_ERROR}.` : failure))
        .map((failure, index) => (
          <p key={index} className="error wrapped" role="alert">
            <SafeText text={failure} />
          </p>
        ))}
      {remark && (
        <p className="wrapped step-remark">
          <SafeText text={remark} />
        </p>
      )}
      {answer && (
        <div className="wrapped step-answer" role="group" aria-label="The model's answer">
          <MarkdownText text={answer} plain={<SafeText text={answer} />} />
        </div>
      )}
      {(showsLeaks ? leaks : []).map((text) => (
        <p key={text} className="wrapped step-remark step-leak">
          <SafeText text={text} />
        </p>
      ))}
    </>
  );
}

function ListingView({ listing: { noun, count, items, continues } }: { listing: Listing }): ReactNode {
  return (
    <>
      <p className="dim">
        {plural(count, noun)}
        {continues && ' on this page, and the server has more'}
        {count > items.length && `. These are the first ${formatCount(items.length)}.`}
      </p>
      <ul className="step-listing" aria-label={`The ${noun}s`}>
        {items.map(({ name, detail, description }, index) => (
          <li key={index} className="wrapped">
            <code>
              <strong>
                <SafeText text={name} />
              </strong>{' '}
              <span className="accent">{detail && <SafeText text={detail} />}</span>
            </code>
            {description && (
              <p className="dim">
                <SafeText text={description} />
              </p>
            )}
          </li>
        ))}
      </ul>
    </>
  );
}

function PartBody({ part }: { part: PlainPart }): ReactNode {
  if (part.type === 'list') return <ListingView listing={part.listing} />;
  if (part.type === 'text' || part.type === 'link')
    return (
      <pre>
        <SafeText text={part.type === 'text' ? part.text : [part.name, part.description].filter(Boolean).join('\n')} />
      </pre>
    );
  if (!part.url) return <p className="dim">{formatSize(part.size)} of data that cannot be shown.</p>;
  const label = part.uri ?? 'Returned by the server';
  return part.type === 'image' ? (
    <img src={part.url} alt={label} />
  ) : (
    <audio src={part.url} aria-label={label} controls />
  );
}

export function PlainResult({ parts }: { parts: PlainPart[] }): ReactNode {
  if (parts.length === 0) return <p className="dim">The call finished, and its result is empty.</p>;
  return parts.map((part, index) => {
    const caption = [part.role, part.type === 'text' && part.label, part.uri, part.mimeType]
      .filter(Boolean)
      .join(' · ');
    return (
      <figure key={index} className="plain-part">
        {caption && (
          <figcaption className="dim small wrapped">
            <SafeText text={caption} />
          </figcaption>
        )}
        <PartBody part={part} />
      </figure>
    );
  });
}
