"""Two things that uvicorn lacks: a bound on silent clients, and declining `Upgrade: h2c`.

It has no public interface for either, so pyproject.toml bounds its version.
"""

import asyncio
from functools import cache
from time import monotonic

from httptools import HttpParserError, HttpParserUpgrade, HttpRequestParser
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

    def _should_upgrade(self) -> bool:
        """So uvicorn starts nothing for a request whose body its parser has passed over."""
        return True

    def data_received(self, data: bytes) -> None:
        self._unset_keepalive_if_required()
        while data:
            try:
                return self.parser.feed_data(data)
            except HttpParserError:
                return self.send_400_response("Invalid HTTP request received.")
            except HttpParserUpgrade as upgrade:  # read it again, as if it had not asked
                headers = [b"%s: %s" % each for each in self.headers if each[0] != b"upgrade"]
                if len(headers) == len(self.headers):
                    return self.send_400_response("CONNECT is not served.")
                line = b"%s %s HTTP/1.1" % (self.parser.get_method(), self.url)
                data = b"\r\n".join([line, *headers, b"", data[upgrade.args[0] :]])
                self.parser = HttpRequestParser(self)
        return None

    def _check(self, before: object, since: float) -> None:
        unsent = self.transport.get_write_buffer_size()
        # Between requests, uvicorn's own timer runs. The next byte ends it.
        is_answered = not self.cycle or self.cycle.response_complete
        is_clients_turn = unsent or (is_answered and not self.timeout_keep_alive_task)
        progress = (self.cycle, unsent) if is_clients_turn else None
        if progress is None or progress != before:
            since = monotonic()
        elif monotonic() - since > _patience():
            self.transport.abort()  # closing would wait until the rest had been sent
            return
        self._next_check: asyncio.Handle = self.loop.call_later(
            _CHECK_SECONDS, self._check, progress, since
        )
