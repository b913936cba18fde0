import { expect, test } from 'vitest';
import { announcedTask } from '../../shared/tasks.ts';

const task = { taskId: 't1', status: 'working' };

test.each([
  ['tools/call', { task }, ['legacy', 'unknown']],
  ['sampling/createMessage', { task }, ['legacy', 'unknown']],
  ['elicitation/create', { task }, ['legacy', 'unknown']],
  ['tools/call', { resultType: 'task', ...task }, ['modern', 'unknown']],
  ['tools/call', { resultType: 'complete', task }, ['legacy']],
  ['tools/call', { content: [], task }, []],
  ['tools/call', { task: { taskId: 1 } }, []],
  ['tools/call', { resultType: 'task' }, []],
  ['tools/call', null, []],
  ['todo/next', { task }, []],
  ['tasks/get', task, []],
  ['tasks/get', { resultType: 'task', ...task }, []],
])('%s answered with %j announces a task in the eras %j', (method, result, eras) => {
  const announcing = Object.entries({ legacy: false, modern: true, unknown: undefined }).filter(
    ([, modern]) => announcedTask(method, result, modern)?.taskId === 't1',
  );
  expect(announcing.map(([era]) => era)).toEqual(eras);
});
