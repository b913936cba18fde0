import { dirname } from 'node:path';
import { Failure, messageOf } from '../../shared/failure.ts';

const ELSEWHERE = 'Choose another place.';

function explain(path: string, error: unknown): [cause: string, hint?: string] {
  const { code, syscall } = error as NodeJS.ErrnoException;
  switch (code === 'EEXIST' && syscall === 'mkdir' ? 'ENOTDIR' : code) {
    case 'ENOENT':
      return [`there is no folder ${dirname(path)}.`, 'Create the folder, or choose another.'];
    case 'ENOTDIR':
      return ['a part of its path is a file, not a folder.', ELSEWHERE];
    case 'EISDIR':
      return ['it is a folder.', 'Name a file in it.'];
    case 'EACCES':
    case 'EPERM':
      return ['permission was denied.', ELSEWHERE];
    case 'EROFS':
      return ['its disk is read-only.', ELSEWHERE];
    case 'ENOSPC':
      return ['its disk is full.', 'Free some space, or choose another place.'];
    default:
      return [messageOf(error)];
  }
}

/** The system's own message has a code for a cause, and often names a temporary file. */
export function cannotWrite(path: string, error: unknown): Failure {
  const [cause, hint] = explain(path, error);
  return new Failure('storage', `${path} cannot be written: ${cause}`, { hint, cause: error });
}
