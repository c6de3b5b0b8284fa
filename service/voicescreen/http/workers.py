"""Heavy work in bounded worker processes, so that it never holds up the event loop."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import anyio
import anyio.to_process
from starlette.requests import ClientDisconnect, Request

from voicescreen.errors import TooLargeError
from voicescreen.http.errors import UnavailableError
from voicescreen.http.jobs import COMMAND_LINE
from voicescreen.http.process import Arguments, Result, run_job
from voicescreen.settings import Settings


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

    async def run(
        self, request: Request, job: Callable[[*Arguments], Result], *arguments: *Arguments
    ) -> Result:
        """Run a job for a request whose body has been read, unless its client leaves."""
        async with self._running:
            if not await request.is_disconnected():
                with anyio.CancelScope() as wanted:
                    watcher = asyncio.create_task(_cancel_if_abandoned(request, wanted))
                    try:
                        return await self._in_process(job, arguments)
                    finally:
                        watcher.cancel()
        raise ClientDisconnect

    async def _in_process(
        self, job: Callable[[*Arguments], Result], arguments: tuple[*Arguments]
    ) -> Result:
        seconds, memory = self._settings.heavy_seconds, self._settings.heavy_memory_mib
        try:
            with anyio.fail_after(seconds):
                return await anyio.to_process.run_sync(
                    run_job, memory, job, arguments, cancellable=True, limiter=self._processes
                )
        except TimeoutError:
            raise TooLargeError(f"The work took over {seconds:g} seconds. {COMMAND_LINE}") from None
        except MemoryError:
            raise TooLargeError(f"The work needs over {memory} MiB. {COMMAND_LINE}") from None
        except (anyio.BrokenWorkerProcess, OSError):  # the latter if it dies while starting
            raise UnavailableError(
                "The worker process stopped before it had finished. Try again; if this input "
                "stops it again, use `voicescreen screen` on the command line."
            ) from None


async def _cancel_if_abandoned(request: Request, wanted: anyio.CancelScope) -> None:
    await anyio.sleep(1)  # a short job costs less than the new process that stopping it needs
    while (await request.receive())["type"] != "http.disconnect":
        pass
    wanted.cancel()
