"""Heavy work in bounded worker processes, so that it never holds up the event loop.

The usual pools hand the next job to a worker whose last one failed, and which may be at its memory
cap or otherwise unsound. This one replaces it.
"""

import asyncio
import math
import pickle
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from time import monotonic
from typing import Any, TypeVar, TypeVarTuple, cast

import anyio
import anyio.to_thread
from starlette.requests import ClientDisconnect, Request

from voicescreen.errors import TooLargeError, VoicescreenError
from voicescreen.http import process
from voicescreen.http.errors import UnavailableError, WorkerError
from voicescreen.http.jobs import COMMAND_LINE, warm_up, why_no_audio
from voicescreen.http.observer import Log
from voicescreen.http.transfers import Transfers, until_gone
from voicescreen.scoring.loaded_model import LoadedModel
from voicescreen.settings import Settings

Result = TypeVar("Result")
Arguments = TypeVarTuple("Arguments")

_PROBE_SECONDS = 5
_CANNOT_START = (
    "The service cannot start a worker process, so it screens no table or audio. "
    "Its log gives the cause."
)


class Worker:
    def __init__(self, memory_mib: int) -> None:
        # -P keeps files in the working directory from standing in for modules.
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", process.__name__, str(memory_mib)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        self.has_started = False
        if sys.platform == "linux":
            import fcntl

            for pipe in filter(None, (self._process.stdin, self._process.stdout)):
                with suppress(OSError):  # a system may not allow it, and it is only quicker
                    fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, 2**20)

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def exchange(
        self, job: Callable[..., object], arguments: tuple[Any, ...], body: list[bytes] | None
    ) -> tuple[str, Any]:
        """Wait for the job's outcome, as `process` words it."""
        jobs, outcomes = self._process.stdin, self._process.stdout
        assert jobs
        assert outcomes
        if not self.has_started:
            try:
                self.has_started = pickle.load(outcomes)
            except EOFError:
                self._process.wait()  # for its own exit code, and its last words
                raise
        pickle.dump((job, arguments, body is not None), jobs, pickle.HIGHEST_PROTOCOL)
        jobs.flush()
        while isinstance(message := pickle.load(outcomes), bytes):
            assert body is not None
            body.append(message)
        return cast(tuple[str, Any], message)

    def stop(self) -> int | None:
        with suppress(OSError), self._process:  # leaving closes the pipes, and reaps it
            self._process.kill()
        return self._process.returncode


class Workers:
    """Each process runs one job at a time, so its death costs only that."""

    def __init__(self, settings: Settings, answers: Transfers, log: Log) -> None:
        self._settings, self.answers, self._log = settings, answers, log
        self._cannot_start = False
        self._next_probe = monotonic() + _PROBE_SECONDS  # at once, it would double the start-up
        self.audio_fault: str | None = None
        self._places = settings.heavy_workers + settings.heavy_queue
        self._running = anyio.Semaphore(settings.heavy_workers)
        self._threads = anyio.CapacityLimiter(settings.heavy_workers)
        self._idle: list[Worker] = []
        self._warming: asyncio.Task[None] | None = None

    def warm_up(self, models: list[LoadedModel]) -> None:
        """Single requests flow meanwhile. Heavy work waits, since a new worker would be later."""
        self._warming = asyncio.create_task(self._probe(warm_up, models))

    async def _probe(self, job: Callable[..., str | None], *arguments: object) -> None:
        self._next_probe = math.inf
        with suppress(VoicescreenError, WorkerError):
            async with self._running:
                self.audio_fault = cast(str | None, await self._in_process(job, arguments))

    async def _until_warm(self) -> None:
        if self._warming and not self._warming.done():
            await asyncio.wait([self._warming])

    def refuse_if_full(self) -> None:
        if not self._places:
            raise UnavailableError("The service is busy with other heavy work. Try again shortly.")

    async def run(
        self,
        request: Request,
        job: Callable[[*Arguments], Result],
        *arguments: *Arguments,
        body: list[bytes] | None = None,
    ) -> Result:
        """Run a job for a request that has been read, unless its client leaves.

        With `body`, the job's first argument is a file, and what it writes there arrives in `body`.
        """
        self.refuse_if_full()
        self._places -= 1
        with anyio.CancelScope() as wanted:
            watcher = asyncio.create_task(_cancel_if_abandoned(request, wanted))
            try:
                await self._until_warm()
                async with self._running:
                    await self.answers.wait_for_room(self._settings.heavy_seconds)
                    return cast(Result, await self._in_process(job, arguments, body))
            finally:
                watcher.cancel()
                self._places += 1
        raise ClientDisconnect

    async def fault(self) -> str | None:
        """Why heavy work cannot run, if it cannot. It tries once, and again after a fault."""
        await self._until_warm()
        if monotonic() > self._next_probe and self._running.value == self._settings.heavy_workers:
            keeps_one = self._idle or self._settings.warm_worker
            await self._probe(why_no_audio)
            if self._idle and not keeps_one:
                self._idle.pop().stop()
        return _CANNOT_START if self._cannot_start else None

    async def _in_process(
        self,
        job: Callable[..., object],
        arguments: tuple[Any, ...],
        body: list[bytes] | None = None,
    ) -> object:
        seconds, memory = self._settings.heavy_seconds, self._settings.heavy_memory_mib
        try:
            with self._lend() as worker, anyio.fail_after(seconds):
                outcome, content = await anyio.to_thread.run_sync(
                    worker.exchange,
                    job,
                    arguments,
                    body,
                    abandon_on_cancel=True,
                    limiter=self._threads,
                )
                if outcome == "out of memory":
                    raise TooLargeError(f"The work needs over {memory} MiB. {COMMAND_LINE}")
                if outcome == "failed":
                    raise WorkerError(content)
        except TimeoutError:
            raise UnavailableError(
                f"The work took over {seconds:g} seconds, as it may on a busy machine. Try again; "
                "if that fails too, use `voicescreen screen` on the command line."
            ) from None
        except (OSError, EOFError, pickle.UnpicklingError):
            if self._cannot_start:
                raise UnavailableError(_CANNOT_START) from None
            raise UnavailableError(
                "The worker process stopped before it had finished. Try again; if this input "
                "stops it again, use `voicescreen screen` on the command line."
            ) from None
        if outcome == "refused":
            raise content
        return content

    @contextmanager
    def _lend(self) -> Iterator[Worker]:
        """A worker, which is kept for another job only if the block ends well."""
        while self._idle and not self._idle[-1].is_alive:
            self._idle.pop().stop()
        worker = None
        try:
            worker = self._idle.pop() if self._idle else Worker(self._settings.heavy_memory_mib)
            yield worker
        except BaseException as error:
            code = worker and worker.stop()
            if isinstance(error, OSError | EOFError) and not isinstance(error, TimeoutError):
                # One that is killed as it starts says nothing about the next.
                self._cannot_start = not worker or (not worker.has_started and (code or 0) >= 0)
                self._next_probe = monotonic() + _PROBE_SECONDS
                event = "A worker could not start" if self._cannot_start else "A worker stopped"
                self._log.add({"error": event, "exit_code": code, "cause": repr(error)})
            raise
        self._cannot_start = False
        self._idle.append(worker)


async def _cancel_if_abandoned(request: Request, wanted: anyio.CancelScope) -> None:
    await anyio.sleep(1)  # a short job costs less than the new process that stopping it needs
    await until_gone(request.receive)
    wanted.cancel()
