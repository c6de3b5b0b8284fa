"""Where each model's routes are mounted, and how the OpenAPI document shows them."""

from collections.abc import Callable, Coroutine
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.routing import APIRoute
from pydantic import BaseModel
from starlette.types import Receive, Scope, Send

from voicescreen.http import descriptions
from voicescreen.http.errors import REFUSALS
from voicescreen.http.jobs import Form
from voicescreen.http.screening import ScreeningRoutes
from voicescreen.results import (
    AudioStudy,
    BatchOptions,
    Options,
    Pasted,
    Screening,
    Study,
    TableChoices,
)

Endpoint = Callable[[Request], Coroutine[Any, Any, Response]]

KEY_SCHEME = "APIKey"


class DirectRoute(APIRoute):
    """Documented like any route, but calls its endpoint with the request alone.

    FastAPI's dependency solver costs more than a whole answer, and the model's own checks are the
    validation.
    """

    def __init__(self, path: str, endpoint: Endpoint, **documentation: Any) -> None:
        super().__init__(path, endpoint, methods=["POST"], **documentation)
        self.app = self._serve

    async def _serve(self, scope: Scope, receive: Receive, send: Send) -> None:
        response = await self.endpoint(Request(scope, receive))
        await response(scope, receive, send)


def schema_name(model: str) -> str:
    return f"Measures-{model}"


class RouteMounter:
    def __init__(self, app: FastAPI, needs_key: bool) -> None:
        self._app = app
        self._security: dict[str, Any] = {"security": [{KEY_SCHEME: []}]} if needs_key else {}

    def tables(self, prefix: str, tag: str, routes: ScreeningRoutes) -> None:
        model = routes.model
        reference = {"$ref": f"#/components/schemas/{schema_name(model.name)}"}
        self._add(
            f"{prefix}/screen",
            routes.single,
            tag,
            "Screen one recording",
            Screening,
            descriptions.query_parameters(Options),
            descriptions.single_content(model, reference),
        )
        self._add(
            f"{prefix}/screen/batch",
            routes.batch,
            tag,
            "Screen a study",
            Study,
            descriptions.query_parameters(BatchOptions),
            descriptions.batch_content(model, reference),
        )

    def audio(self, prefix: str, tag: str, routes: ScreeningRoutes) -> None:
        self._add(
            f"{prefix}/screen/audio",
            routes.audio,
            tag,
            "Screen one speaker's audio",
            AudioStudy,
            descriptions.query_parameters(BatchOptions, without=TableChoices.model_fields),
            descriptions.audio_content(),
        )

    def pasting(self, prefix: str, tag: str, routes: ScreeningRoutes) -> None:
        content = {"text/plain": {"schema": {"type": "string"}}}
        self._add(f"{prefix}/read", routes.read, tag, "Read a pasted row", Pasted, [], content)

    def unlisted(self, path: str, endpoint: Endpoint) -> None:
        self._app.router.routes.append(DirectRoute(path, endpoint, include_in_schema=False))

    def _add(
        self,
        path: str,
        endpoint: Endpoint,
        tag: str,
        summary: str,
        answer: type[BaseModel],
        parameters: list[dict[str, Any]],
        content: dict[str, Any],
    ) -> None:
        as_csv: dict[int | str, Any] = {
            200: {
                "content": {
                    Form.CSV.value: {"schema": {"type": "string"}},
                    Form.WORKBOOK.value: {"schema": {"type": "string", "format": "binary"}},
                }
            }
        }
        body = {"required": True, "content": content}
        route = DirectRoute(
            path,
            endpoint,
            operation_id=path.strip("/").replace("/", "."),
            tags=[tag],
            summary=summary,
            response_model=answer,
            responses={**REFUSALS, **(as_csv if issubclass(answer, Study) else {})},
            openapi_extra={"parameters": parameters, "requestBody": body, **self._security},
        )
        self._app.router.routes.append(route)
