"""Bodies on their way in or out, so that slow clients hold neither memory nor workers for long."""

import asyncio
from time import monotonic
from types import TracebackType
from typing import Self

from fastapi import Response
from starlette.requests import ClientDisconnect
from starlette.types import Receive, Scope, Send

from voicescreen.http.errors import SlowUploadError, UnavailableError

HANG_UP = "voicescreen.hang_up"
"""Where in a request's state the server leaves the function that cuts its connection."""

_SWEEP_SECONDS = 0.5
_CROWDED_SECONDS = 3  # how long one may stand still while another needs its room
_CHUNK = 2**18  # each is a copy, so a connection that lingers holds no more than this


class Transfers:
    """One timer watches them all: a timer for each would cost a twentieth of a single request."""

    def __init__(self, room: int, stall_seconds: float, total_seconds: float) -> None:
        self._room, self._stall_seconds, self._total_seconds = room, stall_seconds, total_seconds
        self.under_way: set[Transfer] = set()
        self._is_watching = False

    def begin(self, size: int = 0) -> "Transfer":
        if not self._is_watching:
            self._is_watching = True
            asyncio.get_running_loop().call_later(_SWEEP_SECONDS, self._sweep)
        return Transfer(self, size)

    def has_room(self) -> bool:
        """Where there is none, those that stand still must give theirs up."""
        if sum(each.size for each in self.under_way) <= self._room:
            return True
        self._drop(_CROWDED_SECONDS, holding=1)
        return sum(each.size for each in self.under_way) <= self._room

    async def wait_for_room(self, seconds: float) -> None:
        end = monotonic() + seconds
        while not self.has_room():
            if monotonic() > end:
                raise UnavailableError("Earlier answers are still on their way. Try again shortly.")
            await asyncio.sleep(0.05)

    def _sweep(self) -> None:
        self._drop(self._stall_seconds)
        self._is_watching = bool(self.under_way)
        if self._is_watching:
            asyncio.get_running_loop().call_later(_SWEEP_SECONDS, self._sweep)

    def _drop(self, still_seconds: float, holding: int = 0) -> None:
        now = monotonic()
        for each in [*self.under_way]:
            is_late = now - each.moved > still_seconds or now - each.began > self._total_seconds
            if is_late and each.size >= holding:
                each.drop()


class Transfer:
    """A block that raises `SlowUploadError` if it is dropped."""

    __slots__ = ("_all", "_task", "began", "moved", "size")

    def __init__(self, transfers: Transfers, size: int) -> None:
        self._all, self._task, self.size = transfers.under_way, asyncio.current_task(), size
        self.began = self.moved = monotonic()

    def advance(self, size: int = 0) -> None:
        self.size, self.moved = self.size + size, monotonic()

    def drop(self) -> None:
        assert self._task
        self._all.discard(self)
        self._task.cancel()

    def __enter__(self) -> Self:
        self._all.add(self)
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: object, trace: TracebackType | None
    ) -> None:
        if self in self._all:
            self._all.remove(self)
        elif kind is asyncio.CancelledError and self._task and not self._task.uncancel():
            raise SlowUploadError("The upload stalled, or took too long. Send it again.") from None


async def until_gone(receive: Receive) -> None:
    while (await receive())["type"] != "http.disconnect":
        pass


class HeavyResponse(Response):
    """An answer that may be large. It is given up if its client stops reading."""

    def __init__(
        self, parts: list[bytes], media_type: str, headers: dict[str, str], answers: Transfers
    ) -> None:
        self._parts, self._size, self._answers = parts, sum(map(len, parts)), answers
        super().__init__(None, 200, headers | {"Content-Length": str(self._size)}, media_type)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await send({"type": "http.response.start", "status": 200, "headers": self.raw_headers})
        try:
            with self._answers.begin(self._size) as transfer:
                for part in self._parts:
                    for start in range(0, len(part), _CHUNK):
                        chunk = part[start : start + _CHUNK]
                        await send({"type": "http.response.body", "body": chunk, "more_body": True})
                        transfer.advance()
                await send({"type": "http.response.body", "body": b""})
        except SlowUploadError:
            if hang_up := scope.get("state", {}).get(HANG_UP):
                hang_up()
                await until_gone(receive)
            raise ClientDisconnect from None
        finally:
            self._parts.clear()
