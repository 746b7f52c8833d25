"""Run a solver in a child process, for libraries that nothing but a kill can stop.

The child is a fresh interpreter. A fork is unsafe once JAX or PyTorch has threads, and
`multiprocessing` would run the user's script again and speak in pickles. A request is a line of
JSON and some bytes, and the answer is JSON.
"""

import gc
import importlib
import json
import os
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from exactcert.impl.runtime.deadline import Deadline
from exactcert.impl.runtime.threads import abandonable

_START = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"
_SIGKILL_STATUS = -9
"""How a process ends when the system runs out of memory."""


def killable(
    function: Callable[..., Any], content: bytes, deadline: Deadline, **arguments: Any
) -> Any:
    """`function(content, **arguments)` in a child that is killed at the deadline, with `OutOfTime`.

    The function stands at the top of its module. Its arguments and its result are JSON values.
    """
    deadline.check()
    request = {
        "module": function.__module__,
        "function": function.__name__,
        "arguments": arguments,
        "bytes": len(content),
    }
    child = subprocess.Popen(
        [sys.executable, "-c", _START, *map(str, sys.path)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=True,  # Ctrl-C is for the parent, which decides what ends.
    )
    message = json.dumps(request).encode() + b"\n" + content
    try:
        output = abandonable(lambda: _exchange(child, message), deadline, stop=child.kill)
    finally:
        child.kill()
    if child.returncode == 0:
        return json.loads(output.splitlines()[-1])
    deadline.check()
    if child.returncode == _SIGKILL_STATUS:
        raise MemoryError
    said = output.decode(errors="replace")
    raise RuntimeError(f"a solver's process ended with status {child.returncode}\n{said}")


def _exchange(child: "subprocess.Popen[bytes]", message: bytes) -> bytes:
    """All that the child prints. Its input stays open until then, as a sign that we are alive."""
    assert child.stdin is not None and child.stdout is not None
    output = b""
    with suppress(BrokenPipeError), child:
        with suppress(BrokenPipeError):  # A child that died early has still said why.
            child.stdin.write(message)
            child.stdin.flush()
        output = child.stdout.read()
    return output


def serve() -> None:
    """Be the child: answer one request, and end."""
    gc.disable()  # It would keep scanning millions of nodes, in a process that is soon gone.
    request = json.loads(sys.stdin.buffer.readline())
    content = sys.stdin.buffer.read(request["bytes"])
    threading.Thread(target=_end_with_the_parent, daemon=True).start()
    function = getattr(importlib.import_module(request["module"]), request["function"])
    answer = function(content, **request["arguments"])
    print(f"\n{json.dumps(answer)}", flush=True)
    os._exit(0)  # Tidying up would only keep the parent waiting.


def _end_with_the_parent() -> None:
    """The system closes our input when the parent ends, even if that was killed."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)
