import { scratchFolder, writeFile } from './scratch.js';

const json = (value) => (typeof value === 'string' ? value : JSON.stringify(value));

/** A capture file of `[method, params, result or { error }, { took, after }]`. Texts are taken as JSON. */
export function captureOf(exchanges) {
  const lines = ['{"porthole":"capture","format":1,"name":"made up","startedAt":"2027-01-02T09:00:00.000Z"}'];
  let time = 0;
  const add = (head, members) =>
    lines.push(
      `${JSON.stringify({ n: lines.length, t: time, ...head }).slice(0, -1)},"message":{"jsonrpc":"2.0",${members}}}`,
    );
  for (const [method, params, result, { took = 1, after = [] } = {}] of exchanges) {
    const id = lines.length;
    add({ kind: 'request', dir: 'out', method }, `"id":${id},"method":"${method}","params":${json(params)}`);
    time += took;
    const outcome = result.error ? `"error":${json(result.error)}` : `"result":${json(result)}`;
    add({ kind: 'response', dir: 'in', re: id }, `"id":${id},${outcome}`);
    for (const sent of after) add({ kind: 'notification', dir: 'in', method: sent.method }, json(sent).slice(1, -1));
  }
  return writeFile(scratchFolder(), 'made-up.jsonl', `${lines.join('\n')}\n`);
}
