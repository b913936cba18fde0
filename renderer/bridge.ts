import { messageOf, type Problem } from '../shared/failure.ts';
import type { Bridge, Input, Operation, Output } from '../shared/ipc.ts';

export const bridge = (window as unknown as { porthole: Bridge }).porthole;

class Refusal extends Error {
  constructor(readonly problem: Problem) {
    super(problem.message);
  }
}

export async function ask<Name extends Operation>(name: Name, input: Input<Name>): Promise<Output<Name>> {
  const answer = await bridge.request(name, input);
  if (answer.problem) throw new Refusal(answer.problem);
  return answer.value;
}

export function problemOf(error: unknown): Problem {
  return error instanceof Refusal ? error.problem : { code: 'internal', message: messageOf(error) };
}
