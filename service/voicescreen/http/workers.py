"""Heavy work in bounded worker processes, so that it never holds up the event loop."""

import os
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import TypeVar, TypeVarTuple

import anyio
import anyio.to_process

from voicescreen.errors import TooLargeError
from voicescreen.http.bodies import COMMAND_LINE
from voicescreen.http.errors import UnavailableError
from voicescreen.settings import MIB, Settings

Result = TypeVar("Result")
Arguments = TypeVarTuple("Arguments")

_NICENESS = 10


class Workers:
    """Processes start on first need. Each runs one job at a time, so its death costs only that."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._places = settings.heavy_workers + settings.heavy_queue
        self._running = anyio.Semaphore(settings.heavy_workers)
        self._processes = anyio.CapacityLimiter(settings.heavy_workers)

    @contextmanager
    def place(self) -> Iterator[None]:
        """Hold a place in the queue. Take it before the upload, so that memory is bounded too."""
        if not self._places:
            raise UnavailableError("The service is busy with other heavy work. Try again shortly.")
        self._places -= 1
        try:
            yield
        finally:
            self._places += 1

    async def run(self, job: Callable[[*Arguments], Result], *arguments: *Arguments) -> Result:
        seconds, memory = self._settings.heavy_seconds, self._settings.heavy_memory_mib
        try:
            async with self._running:
                with anyio.fail_after(seconds):
                    return await anyio.to_process.run_sync(
                        _work, memory, job, arguments, cancellable=True, limiter=self._processes
                    )
        except TimeoutError:
            raise TooLargeError(f"The work took over {seconds:g} seconds. {COMMAND_LINE}") from None
        except MemoryError:
            raise TooLargeError(f"The work needs over {memory} MiB. {COMMAND_LINE}") from None
        except anyio.BrokenWorkerProcess:
            raise UnavailableError(
                "The worker process stopped before it had finished. Try again; if this input "
                "stops it again, use `voicescreen screen` on the command line."
            ) from None


def _work(memory: int, job: Callable[[*Arguments], Result], arguments: tuple[*Arguments]) -> Result:
    _settle_in(memory)
    return job(*arguments)


@cache
def _settle_in(memory_mib: int) -> None:
    # A signal to the whole group must not cut a job short; a worker ends when its server does.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    if sys.platform == "linux":
        import resource

        os.nice(_NICENESS)  # single requests come first
        inherited = resource.getrlimit(resource.RLIMIT_DATA)[0]
        if inherited == resource.RLIM_INFINITY or inherited > memory_mib * MIB:
            resource.setrlimit(resource.RLIMIT_DATA, (memory_mib * MIB, memory_mib * MIB))
