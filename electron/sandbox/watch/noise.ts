// Tells what any runtime does from what this server does.
import { isWithin } from '../paths.ts';
import { SYSTEM_FOLDERS } from '../reach.ts';

const SYSTEM = [...SYSTEM_FOLDERS, '/etc', '/sys', '/dev', '/proc', '/var/cache', '/run/systemd'];
const TELLING = /^\/etc\/(g?shadow|sudoers|ssh\/|ssl\/private|machine-id)|^\/proc\/.*\/(environ|mem)$/;
const CODE =
  /\/(node_modules|site-packages|__pycache__|\.venv)(\/|$)|\.([cm]?[jt]sx?|map|node|wasm|py[ci]?|pth|_pth|so(\.\d+)*|rb|sh|jar|class|dll|asar)$|\/(package\.json|[jt]sconfig\.json|pyvenv\.cfg|pybuilddir\.txt|pyproject\.toml|openssl\.cnf|\.(python|node)-version|\.tool-versions|\.curlrc|curlrc|\.hotspotrc)$/;
const RUNTIME_WRITES =
  /\/(__pycache__|node-compile-cache|v8-compile-cache[^/]*|hsperfdata_\w+|tsx-\d+)(\/|$)|^\/tmp\/sh-thd/;

export function isRuntimeRead(path: string, runtime: string[]): boolean {
  return (
    !TELLING.test(path) &&
    (CODE.test(path) || isRuntimeWrite(path) || [...SYSTEM, ...runtime].some((folder) => isWithin(path, folder)))
  );
}

export const isRuntimeWrite = (path: string): boolean => RUNTIME_WRITES.test(path);

/** Sockets that the C library tries by itself. The system's log is none of them: what goes there is the server's text. */
export const isRuntimeSocket = (path: string): boolean => /^(\/var)?\/run\/(nscd\/|systemd\/(?!journal\/))/.test(path);
