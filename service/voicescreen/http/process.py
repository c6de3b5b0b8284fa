"""The inside of a worker process. It imports nothing of the web stack, to start quickly.

Jobs arrive on standard input and outcomes leave on standard output, both pickled. So a worker ends
when its server does, however that ended. An answer's body leaves in parts before its outcome, so
the server takes it in while the rest is being made.
"""

import gc
import io
import os
import pickle
import signal
import sys
import traceback
from importlib import import_module
from typing import Any, BinaryIO

from voicescreen.common.garbage import collect_seldom
from voicescreen.errors import VoicescreenError

_NICENESS = 4  # much more, and a busy machine would starve jobs past their time limit
_PART_BYTES = 2**18


class _Parts(io.RawIOBase):
    def __init__(self, outcomes: BinaryIO) -> None:
        self._outcomes, self._sent = outcomes, 0

    def writable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._sent

    def write(self, part: Any) -> int:
        pickle.dump(bytes(part), self._outcomes, pickle.HIGHEST_PROTOCOL)
        self._sent += len(part)
        return len(part)


def serve_jobs(memory_mib: int) -> None:
    outcomes = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # a stray print would garble
    _settle_in(memory_mib)
    import_module("voicescreen.study.run")  # a broken installation shows here, and in the log
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stderr.fileno())  # warnings may quote the input
    pickle.dump(True, outcomes)
    outcomes.flush()
    while True:
        _serve_one(sys.stdin.buffer, outcomes)
        # FFmpeg's objects sit in cycles. Freezing what survives keeps the next collection short.
        gc.collect()
        gc.freeze()


def _serve_one(jobs: BinaryIO, outcomes: BinaryIO) -> None:
    job, arguments, has_body = pickle.load(jobs)
    try:
        with io.BufferedWriter(_Parts(outcomes), _PART_BYTES) as body:
            outcome = "done", job(body, *arguments) if has_body else job(*arguments)
    except VoicescreenError as error:
        outcome = "refused", error
    except MemoryError:
        outcome = "out of memory", None
    except BaseException as error:  # a panic in polars is no Exception
        # The exception's own text may quote the input, so only its kind and place are passed on.
        cause = repr(error) if isinstance(error, ImportError) else type(error).__name__
        outcome = "failed", [*traceback.format_tb(error.__traceback__), cause]
    pickle.dump(outcome, outcomes, pickle.HIGHEST_PROTOCOL)
    outcomes.flush()


def _settle_in(memory_mib: int) -> None:
    collect_seldom()
    # A signal to the whole group must not cut a job short.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    if sys.platform == "linux":
        import resource

        os.nice(_NICENESS)  # single requests come first
        cap = memory_mib * 2**20
        inherited = resource.getrlimit(resource.RLIMIT_DATA)[0]
        if inherited == resource.RLIM_INFINITY or inherited > cap:
            resource.setrlimit(resource.RLIMIT_DATA, (cap, cap))


if __name__ == "__main__":
    serve_jobs(int(sys.argv[1]))
