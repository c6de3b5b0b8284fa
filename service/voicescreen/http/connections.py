"""Hanging up on a client that sends no request, or takes no answer. uvicorn would wait for ever."""

import asyncio
from functools import cache
from time import monotonic

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from voicescreen.http.transfers import HANG_UP
from voicescreen.settings import Settings

_CHECK_SECONDS = 1


@cache
def _patience() -> float:
    """A little more than that for a heavy answer, so that the log can say that it was lost."""
    return Settings.read().unread_seconds + _CHECK_SECONDS


class WatchedConnection(HttpToolsProtocol):
    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self.app_state = self.app_state | {HANG_UP: transport.abort}
        self._check(None, monotonic())

    def connection_lost(self, exc: Exception | None) -> None:
        self._next_check.cancel()
        super().connection_lost(exc)

    def _check(self, before: object, since: float) -> None:
        unsent = self.transport.get_write_buffer_size()
        is_clients_turn = unsent or not self.cycle or self.cycle.response_complete
        progress = (self.cycle, unsent) if is_clients_turn else None
        if progress is None or progress != before:
            since = monotonic()
        elif monotonic() - since > _patience():
            self.transport.abort()  # closing would wait until the rest had been sent
            return
        self._next_check: asyncio.Handle = self.loop.call_later(
            _CHECK_SECONDS, self._check, progress, since
        )
