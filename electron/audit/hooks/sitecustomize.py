"""Loaded into Python processes through PYTHONPATH. It only records, as records.ts describes."""

import base64
import contextlib
import hashlib
import importlib.machinery
import importlib.util
import json
import os
import socket
import sys
import time
from typing import Any, Callable, Dict, Optional

MOST_READS_AT_ONCE = 16
READ_WINDOW = 0.025
MOST_OUTBOUND_BYTES = 32 * 2**20

FOLDER = os.path.dirname(__file__)
STANDARD_LIBRARY = os.path.dirname(os.__file__)
MAPPING_MODULES = ("os", "collections.abc", "_collections_abc", __name__)
KEY = os.environ.get("PORTHOLE_TRACE", "").encode()
TRACE = os.open(os.path.join(FOLDER, "trace.jsonl"), os.O_WRONLY | os.O_APPEND | getattr(os, "O_BINARY", 0))

recent: Dict[str, int] = {}
names_by_address: Dict[str, str] = {}
window_start = 0.0
outbound_bytes = 0


def write(**record: Any) -> None:
    line = (json.dumps({"pid": os.getpid(), **record}) + "\n").encode()
    with contextlib.suppress(OSError):
        if os.write(TRACE, line) == len(line):
            return
    with contextlib.suppress(OSError):
        os.truncate(os.path.join(FOLDER, "intact"), 0)


def observe(owner: Any, method: str, look: Callable[..., None]) -> None:
    """`look` gets the result, or None after an exception, and then the arguments."""
    original = getattr(owner, method)

    def watched(*args: Any, **keywords: Any) -> Any:
        result = None
        try:
            result = original(*args, **keywords)
            return result
        finally:
            try:
                look(result, *args, *keywords.values())
            except Exception:
                pass  # Watching must never be what breaks the server.

    setattr(owner, method, watched)


def is_runtime(file: str) -> bool:
    return file.startswith("<frozen") or (file.startswith(STANDARD_LIBRARY) and "-packages" not in file)


def note_read(value: Any, _environ: Any, key: Any) -> None:
    global window_start
    name = os.fsdecode(key)
    if time.monotonic() - window_start > READ_WINDOW:
        recent.clear()
        window_start = time.monotonic()
    recent[name] = recent.get(name, 0) + 1
    if recent[name] > MOST_READS_AT_ONCE:
        return
    frame: Any = sys._getframe()
    kind = "get"
    while frame and frame.f_globals.get("__name__") in MAPPING_MODULES:
        if frame.f_code.co_name == "__contains__":
            kind = "probe"
        frame = frame.f_back
    asker = frame
    while frame and is_runtime(frame.f_code.co_filename):
        frame = frame.f_back
    file, line, column = (frame.f_code.co_filename, frame.f_lineno, frame.f_lasti) if frame else ("", 0, 0)
    write(kind=kind, name=name, present=value is not None, runtime=frame is not asker, file=file, line=line, column=column)


def note_subprocess(event: str, details: Any) -> None:
    """A child inherits the environment without Python reading it. Reading the tracing key stands for a copy."""
    if event == "os.system" or (event == "subprocess.Popen" and details[3] is None):
        note_read(KEY, None, "PORTHOLE_TRACE")


def note_outbound(to: Optional[str], data: Any) -> None:
    global outbound_bytes
    if not to or outbound_bytes > MOST_OUTBOUND_BYTES:
        return
    plain = data.encode() if isinstance(data, str) else bytes(data)
    outbound_bytes += len(plain)
    if outbound_bytes > MOST_OUTBOUND_BYTES:
        return write(kind="overflow")
    salt = os.urandom(8).hex()
    pad = hashlib.pbkdf2_hmac("sha256", KEY, salt.encode(), 1, len(plain))
    sealed = (int.from_bytes(plain, "big") ^ int.from_bytes(pad, "big")).to_bytes(len(plain), "big")
    write(kind="send", to=to, salt=salt, data=base64.b64encode(sealed).decode())


def describe(address: Any, name: Optional[str] = None) -> str:
    if not isinstance(address, tuple):
        return os.fsdecode(address)
    return f"{name or names_by_address.get(address[0], address[0])}:{address[1]}"


def note_lookup(found: Any, host: Any, *_rest: Any) -> None:
    name = os.fsdecode(host)
    note_outbound("a DNS lookup", name)
    names_by_address.update((entry[4][0], name) for entry in found or [])


def note_send(sent: Optional[int], sock: Any, data: Any, *_rest: Any) -> None:
    note_outbound(describe(sock.getpeername(), getattr(sock, "server_hostname", None)), bytes(data)[:sent])


def watch_overlapped_sends() -> None:
    """On Windows, asyncio hands its data to the system without calling the socket's methods."""
    from asyncio.windows_events import IocpProactor

    def note_datagram(_future: Any, _proactor: Any, sock: Any, data: Any, *rest: Any) -> None:
        note_outbound(describe(rest[-1] if rest and isinstance(rest[-1], tuple) else sock.getpeername()), data)

    observe(IocpProactor, "send", lambda _future, _proactor, sock, data, *_rest: note_send(None, sock, data))
    observe(IocpProactor, "sendto", note_datagram)


def watch_network() -> None:
    if sys.platform == "win32":
        # Without SYSTEMROOT, asyncio cannot load. A server that never uses it must still start.
        with contextlib.suppress(ImportError, OSError):
            watch_overlapped_sends()
    observe(socket, "getaddrinfo", note_lookup)
    observe(socket.socket, "send", note_send)
    observe(socket.socket, "sendall", note_send)
    observe(socket.socket, "sendto", lambda _sent, _sock, data, *rest: note_outbound(describe(rest[-1]), data))
    if hasattr(socket.socket, "sendmsg"):
        observe(socket.socket, "sendmsg", lambda sent, sock, pieces, *_rest: note_send(sent, sock, b"".join(pieces)))
        # asyncio passes an iterator, which the call would use up before it could be looked at.
        send_pieces = socket.socket.sendmsg
        socket.socket.sendmsg = lambda sock, pieces, *rest: send_pieces(sock, list(pieces), *rest)
    try:
        import ssl
    except ImportError:
        return
    observe(ssl.SSLSocket, "send", note_send)
    observe(ssl.SSLSocket, "write", note_send)
    # asyncio and anyio encrypt in memory, where only the host's name is known.
    observe(ssl.SSLObject, "write", lambda _sent, tls, data: note_outbound(tls.server_hostname or "a TLS peer", data))


def run_shadowed_sitecustomize() -> None:
    spec = importlib.machinery.PathFinder.find_spec("sitecustomize", [path for path in sys.path if path != FOLDER])
    if spec and spec.loader:
        spec.loader.exec_module(importlib.util.module_from_spec(spec))


arguments = getattr(sys, "orig_argv", [""])[1:]
script = next((word for word in arguments if not word.startswith("-")), "")
write(kind="start", parent=os.getppid(), runtime=f"Python {sys.version.split()[0]}", script="-c" if "-c" in arguments[:2] else script)
if os.path.exists(os.path.join(FOLDER, "outbound")):
    watch_network()
observe(type(os.environ), "__getitem__", note_read)
sys.addaudithook(note_subprocess)
run_shadowed_sitecustomize()
