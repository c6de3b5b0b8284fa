"""Parallel work with a progress bar."""

from collections.abc import Callable, Sequence
from concurrent.futures import BrokenExecutor
from typing import Any, TypeVar

from joblib import Parallel, delayed, parallel_config
from threadpoolctl import threadpool_limits

from voicescreen.common.progress import tracking
from voicescreen.errors import VoicescreenError

Result = TypeVar("Result")


def run_parallel(
    task: Callable[..., Result], arguments: Sequence[tuple[Any, ...]], title: str, jobs: int = -1
) -> list[Result]:
    """Call `task` on each tuple of arguments, and return the results in order."""
    calls = (delayed(task)(*each) for each in arguments)
    try:
        # One thread a worker: faster on small fits, and sums do not depend on the number of cores.
        with parallel_config(backend="loky", inner_max_num_threads=1), threadpool_limits(1):
            results = Parallel(n_jobs=jobs or -1, return_as="generator")(calls)
            with tracking(results, title, len(arguments)) as finished:
                return list(finished)
    except BrokenExecutor:
        raise VoicescreenError(
            "A worker process was stopped, most likely for lack of memory, so nothing was "
            "written. Run this again with --jobs 1."
        ) from None
