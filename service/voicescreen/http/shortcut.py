"""The way of a single recording past FastAPI's router, which costs as much as its explanation."""

from collections.abc import Awaitable, Callable, Mapping

from fastapi.routing import APIRoute
from starlette.types import ASGIApp, Receive, Scope, Send

from voicescreen.errors import VoicescreenError
from voicescreen.http.errors import refusal_for

Shortcut = tuple[APIRoute, Callable[[Scope, Receive, Send], Awaitable[bool]]]
"""A route, and what answers for it. That returns false to leave a request to the route itself."""


class Shortcuts:
    def __init__(self, app: ASGIApp, by_path: Mapping[str, Shortcut]) -> None:
        self._app, self._by_path = app, by_path

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        path = scope.get("path", "").removeprefix(scope.get("root_path", ""))
        if path in self._by_path and scope.get("method") == "POST":
            scope["route"], answer = self._by_path[path]
            try:
                if await answer(scope, receive, send):
                    return None
            except VoicescreenError as error:
                return await refusal_for(error, scope)(scope, receive, send)
        return await self._app(scope, receive, send)
