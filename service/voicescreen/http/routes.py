"""Where each model's endpoints are mounted."""

from typing import Any

from fastapi import Depends, FastAPI, Request, Security
from fastapi.routing import APIRoute
from fastapi.security import HTTPBearer

from voicescreen.http import descriptions
from voicescreen.http.errors import REFUSALS
from voicescreen.http.jobs import Form
from voicescreen.http.screening import ScreeningRoutes, Shared
from voicescreen.http.shortcut import Shortcut
from voicescreen.results import AudioStudy, Screening, Study

_EXPORTS: dict[int | str, dict[str, Any]] = {
    200: {
        "content": {
            Form.CSV.value: {"schema": descriptions.TEXT},
            Form.WORKBOOK.value: {"schema": descriptions.FILE},
        }
    }
}


class RouteMounter:
    """Bodies are described, and not declared: FastAPI would spool an upload to disk."""

    def __init__(self, app: FastAPI, shared: Shared) -> None:
        async def authorise(request: Request) -> None:
            shared.authorise(request.scope)

        self._app, self._guards = app, [Depends(authorise)]
        self.shortcuts: dict[str, Shortcut] = {}
        if shared.settings.api_key:
            self._guards.append(Security(HTTPBearer(scheme_name="APIKey", auto_error=False)))

    def tables(self, prefix: str, tag: str, routes: ScreeningRoutes) -> None:
        model = routes.model
        single = self._add(
            f"{prefix}/screen",
            routes.single,
            descriptions.single_content(model),
            tags=[tag],
            summary="Screen one recording",
            response_model=Screening,
        )
        self.shortcuts[single.path] = single, routes.single_at_once
        self._add(
            f"{prefix}/screen/batch",
            routes.batch,
            descriptions.batch_content(model),
            tags=[tag],
            summary="Screen a study",
            response_model=Study,
            responses=REFUSALS | _EXPORTS,
        )

    def audio(self, prefix: str, tag: str, routes: ScreeningRoutes, is_listed: bool = True) -> None:
        self._add(
            f"{prefix}/screen/audio",
            routes.audio,
            descriptions.audio_form(),
            tags=[tag],
            summary="Screen one speaker's audio",
            response_model=AudioStudy,
            responses=REFUSALS | _EXPORTS,
            include_in_schema=is_listed,
        )

    def reading(self, path: str, tag: str, endpoint: Any, summary: str) -> None:
        self._add(path, endpoint, descriptions.ANY_FILE, tags=[tag], summary=summary)

    def _add(self, path: str, endpoint: Any, content: dict[str, Any], **details: Any) -> APIRoute:
        details.setdefault("responses", REFUSALS)
        self._app.add_api_route(
            path,
            endpoint,
            methods=["POST"],
            operation_id=path.strip("/").replace("/", "."),
            dependencies=self._guards,
            openapi_extra={"requestBody": {"required": True, "content": content}},
            **details,
        )
        route = self._app.router.routes[-1]
        assert isinstance(route, APIRoute)
        return route
