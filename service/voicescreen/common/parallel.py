"""Parallel work with a progress bar."""

import os
import threading
import time
import warnings
from collections.abc import Callable, Sequence
from concurrent.futures import BrokenExecutor
from typing import Any, TypeVar

from threadpoolctl import threadpool_limits

from voicescreen.common.progress import tracking
from voicescreen.errors import VoicescreenError

Result = TypeVar("Result")


def _end_with(parent: int) -> None:
    """A command that is killed outright cannot stop its workers, so each one watches it."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.3)
        os._exit(1)

    if os.name == "posix":  # on Windows, a worker's parent may be a launcher, and never changes
        threading.Thread(target=watch, daemon=True).start()


def run_parallel(
    task: Callable[..., Result], arguments: Sequence[tuple[Any, ...]], title: str, jobs: int = -1
) -> list[Result]:
    """Call `task` on each tuple of arguments, and return the results in order."""
    from joblib import Parallel, delayed, parallel_config  # which screening a table never needs

    calls = (delayed(task)(*each) for each in arguments)
    # A worker that a long recording has made large is replaced, and no result is lost.
    warnings.filterwarnings("ignore", "A worker stopped while some jobs")
    try:
        # One thread a worker: faster on small fits, and sums do not depend on the number of cores.
        with parallel_config(backend="loky", inner_max_num_threads=1), threadpool_limits(1):
            results = Parallel(
                jobs or -1, return_as="generator", initializer=_end_with, initargs=(os.getpid(),)
            )(calls)
            with tracking(results, title, len(arguments)) as finished:
                return list(finished)
    except BrokenExecutor:
        raise VoicescreenError(
            "A worker process was stopped, most likely for lack of memory, so nothing was "
            "written. Run this again with --jobs 1."
        ) from None
