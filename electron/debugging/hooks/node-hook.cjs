// Preloaded into a Node server, and into whatever launches it. It is copied out as it is, so it is plain JavaScript.
'use strict';
const LAUNCHER =
  /[\\/](?:(?:npm|npx)(?:-cli|-prefix)?|pnpm|pnpx|yarn(?:pkg|-[\d.]+)?|corepack|tsx|tsc|tsup|esbuild|rimraf|nodemon|cross-env|dotenv|tsx[\\/]dist[\\/]cli)(?:\.[cm]?js)?$/;
const OWN_FRAME = /^\s+at (?!.*(?:node_modules|node:|porthole-hooks-)).*:\d+/m;
const LONGEST_STACK = 32_768;
const wanted = (process.env.PORTHOLE_HOOKS ?? '').split(',');

function tell(record) {
  process.stderr.write(`\u001eporthole ${JSON.stringify(record)}\n`);
}

/** What the server itself starts is left alone. */
function claim() {
  delete process.env.PORTHOLE_HOOKS;
}

function waitForDebugger() {
  const inspector = require('node:inspector');
  claim();
  // Debuggers look at 9229 by themselves. If it is taken, any port will do.
  for (const port of [9229, 0]) if (!inspector.url()) inspector.open(port, '127.0.0.1');
  inspector.waitForDebugger();
}

/** A session inside the process, which opens no port. */
function watchExceptions() {
  const session = new (require('node:inspector').Session)();
  session.connect();
  session.on('Debugger.paused', ({ params: { data } }) => {
    const stack = data?.subtype === 'error' ? data.description : '';
    if (stack.length < LONGEST_STACK && OWN_FRAME.test(stack))
      tell({ stack, message: stack.slice(0, stack.search(/\n\s+at /)).replace(/^.*?(?:: |$)/, '') });
    session.post('Debugger.resume');
  });
  session.post('Debugger.enable');
  session.post('Debugger.setPauseOnExceptions', { state: 'all' });
}

function watchRequests() {
  const { subscribe } = require('node:diagnostics_channel');
  const fetched = ({ request: { method, origin, path }, response, error }) =>
    tell({
      method,
      host: String(origin).replace(/^\w+:\/\//, ''),
      path,
      outcome: response?.statusCode ?? error.message,
    });
  const requested = ({ request, response, error }) =>
    tell({
      method: request.method,
      host: request.getHeader('host') ?? request.host,
      path: request.path,
      outcome: response?.statusCode ?? error.message,
    });
  subscribe('undici:request:headers', fetched);
  subscribe('undici:request:error', fetched);
  subscribe('http.client.response.finish', requested);
  subscribe('http.client.request.error', requested);
}

/** The server is the process that answers. Waiting for that spares launchers, and the exceptions of loading modules. */
function onceServing(start) {
  const write = process.stdout.write.bind(process.stdout);
  let serving = false;
  process.stdout.write = (chunk, ...rest) => {
    const written = write(chunk, ...rest);
    if (!serving && String(chunk).includes('"jsonrpc"')) {
      serving = true;
      start();
    }
    return written;
  };
}

if (process.features.inspector && require('node:worker_threads').isMainThread) {
  const isLauncher = LAUNCHER.test(process.argv[1] ?? '');
  if (wanted.includes('debugger') && !isLauncher) waitForDebugger();
  if (wanted.includes('exceptions') && !isLauncher) {
    process.setSourceMapsEnabled?.(true);
    onceServing(() => {
      claim();
      watchExceptions();
      if (wanted.includes('requests')) watchRequests();
    });
  }
}
