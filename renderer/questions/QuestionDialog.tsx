import './questions.css';
import { type ReactNode, useMemo } from 'react';
import { clip } from '../../shared/format.ts';
import { JsonNode } from '../../shared/json.ts';
import type { ServerState } from '../../shared/servers.ts';
import { ask } from '../bridge.ts';
import { Dialog } from '../ui/Dialog.tsx';
import { useAction, useLoaded } from '../ui/hooks.ts';
import { FormAnswer, PageAnswer } from './Elicitation.tsx';
import { markAnswered, postpone } from './questions-store.ts';
import { SamplingAnswer } from './Sampling.tsx';

const KINDS = {
  form: { wish: 'asks for input', Answer: FormAnswer },
  url: { wish: 'asks you to visit a page', Answer: PageAnswer },
  sampling: { wish: "asks for a model's reply", Answer: SamplingAnswer },
};

export function QuestionDialog({ server, id }: { server: ServerState; id: number }): ReactNode {
  const about = { serverId: server.profile.id, id };
  const { value: question } = useLoaded('', () => ask('getQuestion', about));
  const params = useMemo(() => JsonNode.of(question?.params ?? '{}'), [question]);
  const accepting = useAction<unknown>();
  if (!question) return null;
  const { wish, Answer } = KINDS[question.kind];
  const more = server.questions.length - 1;
  const later = (): void => postpone(server);
  return (
    <Dialog title={`${clip(server.name, 60)} ${wish}${more > 0 ? ` (${more} more to come)` : ''}`} onClose={later}>
      <Answer
        about={about}
        question={question}
        params={params}
        onLater={later}
        onAccept={(json) => {
          markAnswered(id);
          accepting.follow(ask('acceptQuestion', { ...about, json }));
        }}
        refusal={accepting.problem}
      />
    </Dialog>
  );
}
