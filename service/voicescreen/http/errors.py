"""Every error in one shape: FastAPI's `detail` list."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import orjson
from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import RedirectResponse
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException
from starlette.types import Scope

from voicescreen.errors import (
    InputError,
    NotInstalledError,
    Problem,
    TooLargeError,
    VoicescreenError,
)
from voicescreen.results import refusal_of_options

REFUSED = "voicescreen.refused"
"""Where in a request's scope the code of its refusal is noted, for the log."""

_SLASHED = re.compile(r"/(\w[\w.-]*)/$")
_RETRY = {"Retry-After": "2"}


class UnavailableError(VoicescreenError):
    code = "unavailable"


class UnauthorisedError(VoicescreenError):
    code = "unauthorised"


class WrongVersionError(VoicescreenError):
    code = "wrong_version"


class SlowUploadError(VoicescreenError):
    code = "slow_upload"


class WorkerError(Exception):
    """A fault of the service's own in a worker process. `where` is its traceback there."""

    def __init__(self, where: list[str]) -> None:
        super().__init__()
        self.where = where


class Fault(BaseModel):
    type: str
    loc: list[str] = Field(description="Where: `body` or `query`, then the field.")
    msg: str = Field(description="What is wrong, and how to mend it.")
    ctx: dict[str, Any] = Field({}, description="Facts from the message, where there are any.")


class Refusal(BaseModel):
    detail: list[Fault]


_OUTCOMES: list[tuple[type[VoicescreenError], int, dict[str, str], str]] = [
    (UnauthorisedError, 401, {"WWW-Authenticate": "Bearer"}, "The API key is missing or wrong."),
    (SlowUploadError, 408, {"Connection": "close"}, "The upload stalled, or took too long."),
    (WrongVersionError, 409, {}, "The model has another version than `version`."),
    (TooLargeError, 413, {}, "The input is past a stated limit."),
    (InputError, 422, {}, "The input cannot be used."),
    (NotInstalledError, 501, {}, "The audio extra is not installed."),
    (UnavailableError, 503, _RETRY, "It is too busy for heavy work. Retry after `Retry-After`."),
]

REFUSALS: dict[int | str, dict[str, Any]] = {
    status: {"model": Refusal, "description": meaning} for _, status, _, meaning in _OUTCOMES
}


def refusal(
    status: int, problems: Sequence[Problem], headers: Mapping[str, str] | None = None
) -> Response:
    detail = [
        {"type": each.code, "loc": _location(status, each), "msg": each.message}
        | ({"ctx": each.context} if each.context else {})
        for each in problems
    ]
    return Response(orjson.dumps({"detail": detail}), status, headers, "application/json")


def _location(status: int, problem: Problem) -> list[str]:
    part = {401: "header", 404: "path", 405: "path", 409: "query"}.get(status, "body")
    if problem.code in ("invalid_option", "choose_sheet"):
        part = "query"
    return [part, problem.field] if problem.field else [part]


def refusal_for(error: VoicescreenError, scope: Scope) -> Response:
    scope[REFUSED] = error.problems[0].code
    status, headers = next(each[1:3] for each in _OUTCOMES if isinstance(error, each[0]))
    return refusal(status, error.problems, headers)


async def handle_error(request: Request, error: Exception) -> Response:
    if isinstance(error, VoicescreenError):
        return refusal_for(error, request.scope)
    if isinstance(error, RequestValidationError):
        return refusal_for(refusal_of_options(error.errors()), request.scope)
    assert isinstance(error, HTTPException)
    path, query = request.scope["path"], request.scope["query_string"].decode("latin-1")
    if error.status_code == 404 and (slashed := _SLASHED.search(path)):
        # Relative, because only a proxy knows the scheme, host and prefix that the client used.
        return RedirectResponse(f"../{slashed[1]}{'?' * bool(query)}{query}")
    message = f"{error.detail}. The routes are listed at /docs, and the models at /v1/models."
    code = {404: "not_found", 405: "wrong_method"}.get(error.status_code, "bad_request")
    return refusal(error.status_code, [Problem(code, message)], error.headers)
