"""What every request passes first: it gets an id, and is timed, counted and logged.

Logs name the route's pattern, never the path, query or body, which may hold users' data.
"""

import asyncio
import itertools
import secrets
import select
import sys
import time
import traceback
from collections.abc import Mapping
from contextlib import suppress

import orjson
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from voicescreen.errors import Problem
from voicescreen.http.errors import REFUSED, WorkerError, refusal
from voicescreen.http.metrics import Metrics

MODEL = "voicescreen.model"
"""Where in a request's scope its endpoint notes the model that answers."""

_GATHER_SECONDS = 0.003
_WHOLE_WRITE = getattr(select, "PIPE_BUF", 4096)  # longer ones mingle with other processes'
_CLIENT_LEFT = 499
_NO_SNIFFING = (b"x-content-type-options", b"nosniff")


class Log:
    """JSON lines on standard error, written a few at a time.

    The logging module would cost a fifth of a whole request.
    """

    def __init__(self) -> None:
        self._waiting = b""

    def add(self, entry: Mapping[str, object]) -> None:
        line = orjson.dumps(entry, option=orjson.OPT_APPEND_NEWLINE)
        if not self._waiting:
            asyncio.get_running_loop().call_later(_GATHER_SECONDS, self.flush)
        elif len(self._waiting) + len(line) > _WHOLE_WRITE:
            self.flush()
        self._waiting += line

    def flush(self) -> None:
        lines, self._waiting = self._waiting, b""
        with suppress(OSError):  # a full disk or a closed pipe must not stop the answers
            sys.stderr.write(lines.decode())


class RequestObserver:
    def __init__(self, app: ASGIApp, metrics: Metrics, log: Log, access_log: bool) -> None:
        self._app, self._metrics, self._access_log = app, metrics, access_log
        self._log = log
        self._prefix, self._numbers = secrets.token_hex(6), itertools.count(1)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        started = time.perf_counter()
        request_id = f"{self._prefix}-{next(self._numbers)}"
        status = 0

        async def send_with_id(message: Message) -> None:
            nonlocal status
            if "status" in message:
                status = message["status"]
                identity = (b"x-request-id", request_id.encode())
                message["headers"] = [*message["headers"], identity, _NO_SNIFFING]
            await send(message)

        try:
            await self._app(scope, receive, send_with_id)
        except ClientDisconnect:
            status = _CLIENT_LEFT
        except Exception as error:
            # The exception's own text may quote the input, so only its place is logged.
            where = traceback.format_tb(error.__traceback__)
            where += error.where if isinstance(error, WorkerError) else []
            self._log.add({"request_id": request_id, "error": type(error).__name__, "at": where})
            if not status:
                message = f"The service failed. Report request {request_id} to its operator."
                await refusal(500, [Problem("internal", message)])(scope, receive, send_with_id)

        seconds = time.perf_counter() - started
        route = getattr(scope.get("route"), "path", "other")
        self._metrics.count_request(route, status, seconds)
        if self._access_log:
            model = scope.get(MODEL)
            self._log.add(
                {
                    "time": time.time(),
                    "request_id": request_id,
                    "route": route,
                    "model": model and model.name,
                    "version": model and model.version,
                    "status": status,
                    "refusal": scope.get(REFUSED),
                    "microseconds": int(seconds * 1e6),
                }
            )
        return None
