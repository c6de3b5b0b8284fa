"""Reading requests within their limits. Nothing is ever written to disk."""

from collections.abc import AsyncGenerator
from typing import Any

from fastapi import Request
from python_multipart.exceptions import FormParserError
from python_multipart.multipart import Field, File, FormParser, parse_options_header
from starlette.requests import ClientDisconnect
from starlette.types import Receive

from voicescreen.common.text import counted
from voicescreen.errors import InputError, Problem, TooLargeError
from voicescreen.http.errors import UnavailableError
from voicescreen.http.jobs import COMMAND_LINE, Upload
from voicescreen.http.transfers import Transfer, Transfers
from voicescreen.scoring.parsing import parse_json
from voicescreen.settings import MIB, Settings

MAX_SINGLE_BYTES = MIB // 4
_FORM = "multipart/form-data"
_IN_MEMORY: dict[Any, Any] = {"MAX_MEMORY_FILE_SIZE": None, "MAX_FIELDS": 10}


async def read_object(receive: Receive, uploads: Transfers) -> dict[str, Any]:
    """The JSON object of one recording."""
    content = parse_json((await read_small_body(receive, uploads)).removeprefix(b"\xef\xbb\xbf"))
    if not isinstance(content, dict):
        raise InputError("The body must be one JSON object. Send a list to /v1/screen/batch.")
    return content


async def read_small_body(receive: Receive, uploads: Transfers) -> bytes:
    with uploads.begin() as transfer:
        message = await receive()
        body = message.get("body", b"")
        while message.get("more_body") and len(body) <= MAX_SINGLE_BYTES:
            _hold(message["body"], transfer, uploads)
            message = await receive()
            body += message.get("body", b"")
    if message["type"] == "http.disconnect":
        raise ClientDisconnect
    if len(body) > MAX_SINGLE_BYTES:
        raise TooLargeError(
            f"One recording may take {MAX_SINGLE_BYTES // 1024} KiB. "
            "Send many recordings to /v1/screen/batch."
        )
    return bytes(body)


async def read_uploads(
    request: Request, settings: Settings, uploads: Transfers, most: int
) -> list[Upload]:
    """The uploads called `file`, or else the raw body, as names and contents."""
    if (declared := request.headers.get("content-length", "")).isdecimal():
        _check_size(int(declared), settings)

    async def within_limits(transfer: Transfer) -> AsyncGenerator[bytes, None]:
        async for chunk in request.stream():
            _check_size(transfer.size + len(chunk), settings)
            _hold(chunk, transfer, uploads)
            yield chunk

    with uploads.begin() as transfer:
        chunks = within_limits(transfer)
        if request.headers.get("content-type", "").lower().startswith(_FORM):
            return await _read_form(request, chunks, most)
        return [("body", b"".join([chunk async for chunk in chunks]))]


def _hold(chunk: bytes, transfer: Transfer, uploads: Transfers) -> None:
    transfer.advance(len(chunk))
    if not uploads.has_room():
        raise UnavailableError("The service is busy with other uploads. Try again shortly.")


def _check_size(size: int, settings: Settings) -> None:
    if size > settings.max_upload_mib * MIB:
        raise TooLargeError(f"The body is over {settings.max_upload_mib} MiB. {COMMAND_LINE}")


async def _read_form(
    request: Request, chunks: AsyncGenerator[bytes, None], most: int
) -> list[Upload]:
    files: list[File] = []
    fields: list[Field] = []
    ends: list[None] = []
    boundary = parse_options_header(request.headers["content-type"])[1].get(b"boundary")

    def keep(file: File) -> None:
        if len(files) == most:
            raise TooLargeError(f"This route takes at most {counted(most, 'file')}. {COMMAND_LINE}")
        files.append(file)

    try:
        parser = FormParser(
            _FORM, fields.append, keep, lambda: ends.append(None), boundary, config=_IN_MEMORY
        )
        async for chunk in chunks:
            parser.write(chunk)
    except FormParserError:
        raise InputError("The multipart form is malformed. Upload each file as `file`.") from None
    if not ends:
        message = (
            "The upload was cut short before the end of its last file. Send each `file` again."
        )
        raise InputError.of([Problem("incomplete_upload", message, "file")])
    if fields or {each.field_name for each in files} != {b"file"}:
        message = (
            "The form must hold uploads called `file`, and nothing else. Options go in the URL."
        )
        raise InputError.of([Problem("missing", message, "file")])
    for each in files:
        each.file_object.seek(0)
    return [
        ((e.file_name or b"file").decode(errors="replace"), e.file_object.read()) for e in files
    ]
