// A seccomp filter that closes the routes that strace cannot see, and those that namespaces do not cover.
import { constants } from 'node:os';

const ARCHITECTURES = {
  x64: { id: 0xc000003e, socket: 41, clone: 56, unshare: 272, seccomp: 317, ptrace: 101, keys: [248, 249, 250] },
  arm64: { id: 0xc00000b7, socket: 198, clone: 220, unshare: 97, seccomp: 277, ptrace: 117, keys: [217, 218, 219] },
};
const [IO_URING_SETUP, CLONE3] = [425, 435];
const [CLONE_UNTRACED, CLONE_NEWUSER, NEW_LISTENER, X32] = [0x800000, 0x10000000, 8, 0x40000000];
/** Unix, IPv4, IPv6 and netlink. Others, such as vsock, lead out of a network namespace. */
const SOCKET_FAMILIES = [1, 2, 10, 16];

type Instruction = [code: number, ifTrue: number, ifFalse: number, value: number];
const [EQUALS, HAS_BITS] = [0x15, 0x45];
const [NUMBER, ARCHITECTURE, FIRST_ARGUMENT, SECOND_ARGUMENT] = [0, 4, 16, 24];
const load = (offset: number): Instruction => [0x20, 0, 0, offset];
const fail = (errno: number): Instruction => [0x06, 0, 0, 0x50000 + errno];
const ALLOW: Instruction = [0x06, 0, 0, 0x7fff0000];
/** `then` must end by giving its verdict. */
const when = (test: number, value: number, ...then: Instruction[]): Instruction[] => [
  [test, 0, then.length, value],
  ...then,
];

export const hasSeccompFilter = (architecture: string): boolean => Object.hasOwn(ARCHITECTURES, architecture);

export function seccompFilter(): Buffer {
  const calls = ARCHITECTURES[process.arch as keyof typeof ARCHITECTURES];
  const { ENOSYS, EPERM, EAFNOSUPPORT } = constants.errno;
  const refuseFlags = (call: number, argument: number, flags: number): Instruction[] =>
    when(EQUALS, call, load(argument), ...when(HAS_BITS, flags, fail(EPERM)), ALLOW);
  const families = SOCKET_FAMILIES.flatMap((family) => when(EQUALS, family, ALLOW));
  const program: Instruction[] = [
    load(ARCHITECTURE),
    [EQUALS, 1, 0, calls.id],
    fail(ENOSYS),
    load(NUMBER),
    ...when(HAS_BITS, X32, fail(ENOSYS)),
    // Runtimes take ENOSYS for an older kernel, and use the ordinary calls. A filter cannot read clone3's flags.
    ...[IO_URING_SETUP, CLONE3, calls.ptrace, ...calls.keys].flatMap((call) => when(EQUALS, call, fail(ENOSYS))),
    // In a user namespace of its own, a server could give a file another path.
    ...refuseFlags(calls.clone, FIRST_ARGUMENT, CLONE_UNTRACED | CLONE_NEWUSER),
    ...refuseFlags(calls.unshare, FIRST_ARGUMENT, CLONE_NEWUSER),
    // A filter with a listener outranks the one that stops a process for strace.
    ...refuseFlags(calls.seccomp, SECOND_ARGUMENT, NEW_LISTENER),
    ...when(EQUALS, calls.socket, load(FIRST_ARGUMENT), ...families, fail(EAFNOSUPPORT)),
    ALLOW,
  ];
  const bytes = Buffer.alloc(program.length * 8);
  for (const [index, [code, ifTrue, ifFalse, value]] of program.entries()) {
    bytes.writeUInt16LE(code, index * 8);
    bytes.set([ifTrue, ifFalse], index * 8 + 2);
    bytes.writeUInt32LE(value, index * 8 + 4);
  }
  return bytes;
}
