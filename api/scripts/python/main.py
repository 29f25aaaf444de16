"""A worker process for Python. The messages are described in ../protocol.ts."""

import functools
import json
import resource
import signal
import struct
import sys
import traceback

import numpy as np

from calls import Run, TooSlow
from cells import Misuse
from programs import FILE

PREFIX = struct.Struct("<II")
PIPE = 3


def read_message(pipe):
    prefix = pipe.read(PREFIX.size)
    if not prefix:
        return None
    header_bytes, cell_bytes = PREFIX.unpack(prefix)
    header, lengths = json.loads(pipe.read(header_bytes))
    cells = np.frombuffer(pipe.read(cell_bytes), dtype="<f8")
    return header, np.split(cells, np.cumsum(lengths[:-1], dtype=int))


def write_message(pipe, header, columns):
    text = json.dumps([header, [len(column) for column in columns]]).encode()
    cells = b"".join(np.asarray(column, dtype="<f8").tobytes() for column in columns)
    pipe.write(PREFIX.pack(len(text), len(cells)) + text + cells)
    pipe.flush()


@functools.cache
def limit_memory(size):
    # No other system enforces it.
    if sys.platform == "linux":
        resource.setrlimit(resource.RLIMIT_DATA, (size, size))


def describe(error, limits):
    if isinstance(error, TooSlow):
        return f"it took more than {limits['pageMs'] / 1000:g} s on one page"
    if isinstance(error, MemoryError):
        return f"it needs more than {limits['memoryBytes'] >> 20} MiB of memory"
    if isinstance(error, Misuse):
        return str(error)
    return f"{type(error).__name__}: {error.msg if isinstance(error, SyntaxError) else error}"


def line_of(error):
    if isinstance(error, SyntaxError) and error.filename == FILE:
        return error.lineno
    lines = [line for frame, line in traceback.walk_tb(error.__traceback__) if frame.f_code.co_filename == FILE]
    return lines[-1] if lines else None


def answer(call, columns):
    limit_memory(call["limits"]["memoryBytes"])
    run = Run(call)
    try:
        try:
            return run.finish(columns)
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)
    except BaseException as error:
        line = line_of(error)
        # What the script held may be all the memory there is.
        error.__traceback__ = None
        run.forget()
        mishap = {"message": describe(error, call["limits"]), "line": line, "time": run.time}
        return run.reply(error=mishap, isSpent=isinstance(error, (TooSlow, MemoryError))), []


def stop_slow_script(*_):
    raise TooSlow()


def main():
    # Ctrl-C and a service manager's stop reach every process of the server. The server ends this one, or its pipe does.
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, lambda *_: None)
    signal.signal(signal.SIGALRM, stop_slow_script)
    reading, writing = open(PIPE, "rb"), open(PIPE, "wb", closefd=False)
    write_message(writing, {}, [])
    while message := read_message(reading):
        write_message(writing, *answer(*message))


main()
