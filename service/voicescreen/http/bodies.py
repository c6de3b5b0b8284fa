"""Reading requests within their limits. Nothing is ever written to disk."""

from collections.abc import AsyncGenerator
from difflib import get_close_matches
from functools import lru_cache
from typing import Any, TypeVar
from urllib.parse import parse_qsl

import anyio
from fastapi import Request
from starlette.datastructures import UploadFile
from starlette.formparsers import MultiPartException, MultiPartParser
from starlette.types import Receive

from voicescreen.errors import InputError, Problem, TooLargeError
from voicescreen.http.errors import SlowUploadError
from voicescreen.http.jobs import COMMAND_LINE, Upload
from voicescreen.results import Options
from voicescreen.scoring.parsing import parse_json
from voicescreen.settings import MIB, Settings

MAX_SINGLE_BYTES = MIB // 4

Query = TypeVar("Query", bound=Options)


def read_query(kind: type[Query], query_string: bytes) -> Query:
    given = dict(parse_qsl(query_string.decode(errors="replace")))
    for name in given.keys() - kind.model_fields.keys():
        for meant in get_close_matches(name[:40].lower(), kind.model_fields, 1, cutoff=0.75):
            message = f"There is no option {name[:40]!r}. Did you mean {meant!r}?"
            raise InputError.of([Problem("invalid_option", message, meant)])
    return kind.checked(given)


@lru_cache(maxsize=64)
def read_options(query_string: bytes) -> Options:
    return read_query(Options, query_string)


async def read_object(receive: Receive) -> dict[str, Any]:
    """The JSON object of one recording."""
    content = parse_json((await read_small_body(receive)).removeprefix(b"\xef\xbb\xbf"))
    if not isinstance(content, dict):
        raise InputError("The body must be one JSON object. Send a list to /v1/screen/batch.")
    return content


async def read_small_body(receive: Receive) -> bytes:
    message = await receive()
    body = message.get("body", b"")
    while message.get("more_body") and len(body) <= MAX_SINGLE_BYTES:
        message = await receive()
        body += message.get("body", b"")
    if len(body) > MAX_SINGLE_BYTES:
        raise TooLargeError(
            f"One recording may take {MAX_SINGLE_BYTES // 1024} KiB. "
            "Send many recordings to /v1/screen/batch."
        )
    return bytes(body)


def check_declared_size(request: Request, settings: Settings) -> None:
    declared = request.headers.get("content-length", "")
    if declared.isdecimal():
        _check_size(int(declared), settings)


async def read_uploads(request: Request, settings: Settings, most: int) -> list[Upload]:
    """The uploads called `file`, or else the raw body, as names and contents."""
    try:
        with anyio.fail_after(settings.upload_seconds):
            chunks = _within_limit(request, settings)
            if request.headers.get("content-type", "").lower().startswith("multipart/form-data"):
                return await _read_form(request, chunks, settings, most)
            return [("body", b"".join([chunk async for chunk in chunks]))]
    except TimeoutError:
        raise SlowUploadError(
            f"The upload took more than {settings.upload_seconds:g} seconds. {COMMAND_LINE}"
        ) from None


async def _within_limit(request: Request, settings: Settings) -> AsyncGenerator[bytes, None]:
    size = 0
    async for chunk in request.stream():
        size += len(chunk)
        _check_size(size, settings)
        yield chunk


def _check_size(size: int, settings: Settings) -> None:
    if size > settings.max_upload_mib * MIB:
        raise TooLargeError(f"The body is over {settings.max_upload_mib} MiB. {COMMAND_LINE}")


class _FormParser(MultiPartParser):
    """Starlette's own leaves out a last part that was cut short, without a word."""

    has_ended = False

    def on_end(self) -> None:
        self.has_ended = True


async def _read_form(
    request: Request, chunks: AsyncGenerator[bytes, None], settings: Settings, most: int
) -> list[Upload]:
    parser = _FormParser(request.headers, chunks, max_files=most, max_fields=most + 10)
    parser.spool_max_size = settings.max_upload_mib * MIB  # or larger files would go to disk
    try:
        form = await parser.parse()
    except (MultiPartException, ValueError, LookupError) as error:
        if isinstance(error, TooLargeError):
            raise
        if str(error).startswith("Too many files"):
            raise TooLargeError(
                f"This route takes at most {most} file{'s' * (most > 1)}. {COMMAND_LINE}"
            ) from None
        raise InputError("The multipart form is malformed. Upload each file as `file`.") from None
    files = [each for each in form.getlist("file") if isinstance(each, UploadFile)]
    uploads = [(each.filename or "file", await each.read()) for each in files]
    await form.close()
    if not parser.has_ended:
        message = "The upload was cut short before the end of its last file. Send it again."
        raise InputError.of([Problem("incomplete_upload", message, "file")])
    if not uploads or set(form) != {"file"}:
        message = (
            "The form must hold uploads called `file`, and nothing else. Options go in the URL."
        )
        raise InputError.of([Problem("missing", message, "file")])
    return uploads
