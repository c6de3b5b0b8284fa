"""The inside of a worker process. It imports nothing of the web stack, to start quickly."""

import gc
import os
import signal
import sys
from collections.abc import Callable
from functools import cache
from typing import TypeVar, TypeVarTuple

Result = TypeVar("Result")
Arguments = TypeVarTuple("Arguments")

GC_THRESHOLD = 20_000  # answers are short-lived trees without cycles; scanning them is waste
_NICENESS = 4  # much more, and a busy machine would starve jobs past their time limit


def run_job(
    memory: int, job: Callable[[*Arguments], Result], arguments: tuple[*Arguments]
) -> Result:
    _settle_in(memory)
    return job(*arguments)


@cache
def _settle_in(memory_mib: int) -> None:
    gc.set_threshold(GC_THRESHOLD)
    # A signal to the whole group must not cut a job short; a worker ends when its server does.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    if sys.platform == "linux":
        import resource

        os.nice(_NICENESS)  # single requests come first
        cap = memory_mib * 2**20
        inherited = resource.getrlimit(resource.RLIMIT_DATA)[0]
        if inherited == resource.RLIM_INFINITY or inherited > cap:
            resource.setrlimit(resource.RLIMIT_DATA, (cap, cap))
