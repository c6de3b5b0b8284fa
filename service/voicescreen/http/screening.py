"""The screening endpoints of one model."""

import secrets
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Annotated

from fastapi import Query, Request, Response
from starlette.types import Receive, Scope, Send

from voicescreen.audio import why_not_installed
from voicescreen.errors import InputError, NotInstalledError
from voicescreen.http import jobs
from voicescreen.http.bodies import read_object, read_small_body, read_uploads
from voicescreen.http.coalescer import Coalescer
from voicescreen.http.errors import UnauthorisedError, WrongVersionError
from voicescreen.http.jobs import Form
from voicescreen.http.metrics import Metrics
from voicescreen.http.observer import MODEL
from voicescreen.http.queries import (
    AudioQuery,
    BatchQuery,
    SingleQuery,
    VersionQuery,
    read_single_query,
)
from voicescreen.http.transfers import HeavyResponse, Transfers
from voicescreen.http.workers import Workers
from voicescreen.results import Pasted, Sheet
from voicescreen.scoring.choice import choose_model
from voicescreen.scoring.loaded_model import LoadedModel
from voicescreen.scoring.tally import Tally
from voicescreen.settings import MIB, Settings

_MAX_BATCH_CELLS = 500_000  # rows × features; the answer takes about 220 bytes for each
_UNPACKED_FACTOR = 2
_AS_JSON = (b"content-type", Form.JSON.encode())


def batch_row_limit(model: LoadedModel, settings: Settings) -> int:
    return min(settings.max_batch_rows, _MAX_BATCH_CELLS // len(model.features))


@dataclass(frozen=True)
class Shared:
    """What the endpoints of all the models have in common."""

    settings: Settings
    metrics: Metrics
    workers: Workers
    uploads: Transfers

    def authorise(self, scope: Scope) -> None:
        if key := self.settings.api_key:
            scheme, _, token = Request(scope).headers.get("authorization", "").partition(" ")
            given, wanted = token.strip().encode("latin-1"), key.get_secret_value().encode()
            if not secrets.compare_digest(given, wanted) or scheme.lower() != "bearer":
                raise UnauthorisedError(
                    "The API key is missing or wrong. Send it as `Authorization: Bearer KEY`."
                )


class ScreeningRoutes:
    def __init__(
        self, model: LoadedModel, shared: Shared, audio_models: Sequence[LoadedModel] = ()
    ) -> None:
        """`audio_models` answer in place of `model` for audio, and for tables of its measures."""
        self.model, self._shared, self._audio_models = model, shared, [*audio_models]
        self._coalescer = Coalescer(model, shared.metrics.count_screened)

    async def single(self, request: Request, query: Annotated[SingleQuery, Query()]) -> Response:
        """Screen one recording. Names match whatever their letter case or punctuation."""
        _pin(request.scope, query.version, [self.model])
        recording = self.model.read(await read_object(request.receive, self._shared.uploads), query)
        job = jobs.screen_recording, self.model, recording, query
        return await self._heavy(request, query, [self.model], Form.JSON, *job)

    async def single_at_once(self, scope: Scope, receive: Receive, send: Send) -> bool:
        """Answer with the exact engine, without FastAPI's machinery, which costs more than that.

        Returns false, having done nothing, if the request is for the other engine.
        """
        self._shared.authorise(scope)
        query = read_single_query(scope["query_string"])
        if query.engine != "exact":
            return False
        _pin(scope, query.version, [self.model])
        recording = self.model.read(await read_object(receive, self._shared.uploads), query)
        body = await self._coalescer.answer(recording, query)
        headers = [(b"content-length", b"%d" % len(body)), _AS_JSON]
        await send({"type": "http.response.start", "status": 200, "headers": headers})
        await send({"type": "http.response.body", "body": body})
        return True

    async def batch(self, request: Request, query: Annotated[BatchQuery, Query()]) -> Response:
        """Screen a JSON array, CSV, TSV, xlsx or Parquet. A bad row costs only itself."""
        models = [self.model, *self._audio_models]
        _pin(request.scope, query.version, models)
        request.scope[MODEL] = self.model  # unless the table turns out to be another's
        settings, form = self._shared.settings, _form_wanted(request)
        rows = batch_row_limit(self.model, settings)
        if query.engine == "library":
            rows = min(rows, settings.max_library_rows)
        unpacked = _UNPACKED_FACTOR * settings.max_upload_mib * MIB
        [(_, data)] = await self._uploads(request, most=1)
        job = jobs.screen_table, models, data, query, form, rows, unpacked
        return await self._heavy(request, query, models, form, *job)

    async def audio(self, request: Request, query: Annotated[AudioQuery, Query()]) -> Response:
        """Measure and screen one speaker's recordings, which must all hold the same task."""
        if why := why_not_installed():
            raise NotInstalledError(why)
        models, form = self._audio_models or [self.model], _form_wanted(request)
        models[0].audio_task()
        _pin(request.scope, query.version, models)
        files = await self._uploads(request, self._shared.settings.max_audio_files)
        job = jobs.screen_audio, models, files, query, form
        try:
            return await self._heavy(request, query, models, form, *job)
        except InputError as error:  # no task may have been heard, so it falls to the first
            first = min(models, key=lambda model: model.audio_task().rank).spec.extractor
            model = request.scope[MODEL] = choose_model(models, first, [query.language])
            if query.count:
                codes = Counter(each.code for each in error.problems)
                self._shared.metrics.count_screened(Tally(model.name, refusals=codes))
            raise

    async def read(self, request: Request, query: Annotated[VersionQuery, Query()]) -> Pasted:
        """Read one recording from JSON, or from a header and a row, to fill a form with."""
        _pin(request.scope, query.version, [self.model])
        body = await read_small_body(request.receive, self._shared.uploads)
        return await self._shared.workers.run(request, jobs.read_pasted, self.model, body)

    async def read_sheet(self, request: Request, sheet: str = "") -> Sheet:
        """Read a list of people from CSV or a workbook, whose `sheet` may be named."""
        [(_, data)] = await self._uploads(request, most=1)
        return await self._shared.workers.run(request, jobs.read_sheet, data, sheet or None)

    async def _uploads(self, request: Request, most: int) -> list[jobs.Upload]:
        self._shared.workers.refuse_if_full()  # before the upload too, to spare its trouble
        return await read_uploads(request, self._shared.settings, self._shared.uploads, most)

    async def _heavy(
        self,
        request: Request,
        query: SingleQuery,
        models: list[LoadedModel],
        form: Form,
        job: Callable[..., jobs.Outcome],
        *arguments: object,
    ) -> Response:
        """Which of `models` answers is known only once the job has run."""
        body: list[bytes] = []
        outcome = await self._shared.workers.run(request, job, *arguments, body=body)
        _pin(request.scope, query.version, {m for m in models if m.name == outcome.tally.model})
        if query.count:
            self._shared.metrics.count_screened(outcome.tally)
        return HeavyResponse(body, form, outcome.headers, self._shared.workers.answers)


def _pin(scope: Scope, version: str | None, models: Collection[LoadedModel]) -> None:
    """Note for the log which model answers, and refuse if it is not the version that was asked."""
    if len(models) == 1:
        [scope[MODEL]] = models
    if version is not None and all(version != model.version for model in models):
        served = " and ".join(f"{model.name} at version {model.version}" for model in models)
        raise WrongVersionError(
            f"The version that was asked for is not served here, but {served}. "
            "Serve the model that you mean, or change `version`."
        )


def _form_wanted(request: Request) -> Form:
    accepted = request.headers.get("accept", "").lower()
    return min((each for each in Form if each in accepted), key=accepted.find, default=Form.JSON)
