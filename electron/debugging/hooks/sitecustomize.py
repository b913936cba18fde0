"""Loaded into a Python server, and into whatever launches it, through PYTHONPATH."""

import builtins
import importlib.machinery
import importlib.util
import os
import sys

FOLDER = os.path.dirname(__file__)
LAUNCHERS = {"pip", "pip3", "pipx", "pipenv", "poetry", "pdm", "hatch", "conda", "uv"}
NOT_OWN = (os.path.dirname(os.__file__), FOLDER, "<")
LONGEST_STACK = 32768
last_told = None


def say(line):
    os.write(2, f"{line}\n".encode("utf-8", "replace"))


def is_own(path):
    return not path.startswith(NOT_OWN) and "-packages" not in path


def tell(frame, error):
    """Called in each of the user's frames that an exception passes. The first is the innermost."""
    global last_told
    if error is last_told or not isinstance(error, Exception) or isinstance(error, (StopIteration, StopAsyncIteration)):
        return
    last_told = error
    try:
        import json
        import traceback

        below = [entry for entry in traceback.walk_tb(error.__traceback__) if entry[0] is not frame]
        frames = traceback.extract_stack(frame, 40) + traceback.StackSummary.extract(iter(below), limit=40)
        lines = traceback.format_list(frames) + traceback.format_exception_only(type(error), error)
        stack = "Traceback (most recent call last):\n" + "".join(lines).rstrip()
        if len(stack) < LONGEST_STACK:
            say("\x1eporthole " + json.dumps({"stack": stack, "message": str(error)}))
    except Exception:
        # An error here would take the place of the server's own.
        pass


def monitor_exceptions():
    def raised(code, _offset, error):
        if is_own(code.co_filename):
            tell(sys._getframe(1), error)

    tool = 4
    sys.monitoring.use_tool_id(tool, "porthole")
    sys.monitoring.register_callback(tool, sys.monitoring.events.RAISE, raised)
    sys.monitoring.set_events(tool, sys.monitoring.events.RAISE)


def trace_exceptions():
    """Before Python 3.12. Tracing slows every call, so it is off while modules load."""
    import threading

    def in_frame(frame, event, details):
        if event == "exception":
            tell(frame, details[1])
        return in_frame

    def on_call(frame, _event, _details):
        if not is_own(frame.f_code.co_filename):
            return None
        frame.f_trace_lines = False
        return in_frame

    plain_import = builtins.__import__

    def untraced_import(*arguments, **named):
        tracer = sys.gettrace()
        if tracer is on_call:
            sys.settrace(None)
        try:
            return plain_import(*arguments, **named)
        except BaseException as error:
            # This frame is no part of the server's traceback.
            error.__traceback__ = error.__traceback__.tb_next
            raise
        finally:
            if tracer is on_call:
                sys.settrace(tracer)

    builtins.__import__ = untraced_import
    threading.settrace(on_call)
    sys.settrace(on_call)


def wait_for_debugger():
    import socket

    os.environ.setdefault("PYDEVD_DISABLE_FILE_VALIDATION", "1")
    try:
        import debugpy
    except ImportError:
        return say(f"debugpy is not installed for {sys.executable}")
    # debugpy can be told to listen only once, so the usual port is tried first.
    try:
        socket.create_server(("127.0.0.1", 5678)).close()
        port = 5678
    except OSError:
        port = 0
    debugpy.configure(subProcess=False)
    say("debugpy is listening on %s:%d" % debugpy.listen(("127.0.0.1", port)))
    debugpy.wait_for_client()
    say("Debugger attached.")


def is_launcher():
    words = getattr(sys, "orig_argv", [""])[1:]
    script = next((word for word in words if not word.startswith("-")), "")
    return os.path.splitext(os.path.basename(script))[0] in LAUNCHERS


shadowed = importlib.machinery.PathFinder.find_spec("sitecustomize", [path for path in sys.path if path != FOLDER])
if shadowed and shadowed.loader:
    shadowed.loader.exec_module(importlib.util.module_from_spec(shadowed))

# Taking the variable leaves alone what the server itself starts.
wanted = [] if is_launcher() else os.environ.pop("PORTHOLE_HOOKS", "").split(",")
if "debugger" in wanted:
    wait_for_debugger()
elif "exceptions" in wanted:
    monitor_exceptions() if hasattr(sys, "monitoring") else trace_exceptions()
