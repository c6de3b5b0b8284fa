"""The screening routes of one model."""

import secrets

from fastapi import Request, Response

from voicescreen.http import jobs
from voicescreen.http.bodies import (
    check_declared_size,
    read_object,
    read_options,
    read_query,
    read_small_body,
    read_uploads,
)
from voicescreen.http.coalescer import Coalescer
from voicescreen.http.errors import UnauthorisedError
from voicescreen.http.jobs import Form
from voicescreen.http.metrics import Metrics
from voicescreen.http.workers import Workers
from voicescreen.results import BatchOptions
from voicescreen.scoring.loaded_model import LoadedModel
from voicescreen.settings import MIB, Settings

JSON = Form.JSON.value
_MAX_BATCH_CELLS = 500_000  # rows × features; the answer takes about 220 bytes for each
_UNPACKED_FACTOR = 2


def batch_row_limit(model: LoadedModel, settings: Settings) -> int:
    return min(settings.max_batch_rows, _MAX_BATCH_CELLS // len(model.features))


class ScreeningRoutes:
    def __init__(
        self,
        model: LoadedModel,
        settings: Settings,
        workers: Workers,
        metrics: Metrics,
        audio_models: dict[str, LoadedModel] | None = None,
    ) -> None:
        """`audio_models`, by task, answer for audio in place of `model`."""
        self._audio_models = audio_models
        self.model, self._settings = model, settings
        self._workers, self._metrics = workers, metrics
        self._coalescer = Coalescer(model, metrics.count_screened)
        self._key = settings.api_key.get_secret_value().encode() if settings.api_key else None

    async def single(self, request: Request) -> Response:
        """Screen one recording. Names match whatever their letter case or punctuation."""
        self._authorise(request)
        options = read_options(request.scope["query_string"])
        recording = self.model.inputs.read(await read_object(request.receive))
        if options.engine == "exact":
            return Response(await self._coalescer.answer(recording, options), media_type=JSON)
        with self._workers.place():
            job = self._workers.run(request, jobs.screen_recording, self.model, recording, options)
            return self._respond(await job, JSON)

    async def batch(self, request: Request) -> Response:
        """Screen a JSON array, CSV, TSV, xlsx or Parquet. A bad row costs only itself."""
        options, kind = self._begin(request)
        rows = batch_row_limit(self.model, self._settings)
        if options.engine == "library":
            rows = min(rows, self._settings.max_library_rows)
        unpacked = _UNPACKED_FACTOR * self._settings.max_upload_mib * MIB
        with self._workers.place():
            [(_, data)] = await read_uploads(request, self._settings, most=1)
            outcome = await self._workers.run(
                request,
                jobs.screen_table,
                self.model,
                data,
                options,
                kind,
                rows,
                unpacked,
            )
        return self._respond(outcome, kind)

    async def audio(self, request: Request) -> Response:
        """Measure and screen one speaker's recordings, which must all hold the same task."""
        options, kind = self._begin(request)
        models = self._audio_models or self.model.for_audio()
        with self._workers.place():
            files = await read_uploads(request, self._settings, self._settings.max_audio_files)
            outcome = await self._workers.run(
                request, jobs.screen_audio, models, files, options, kind
            )
        return self._respond(outcome, kind)

    async def read(self, request: Request) -> Response:
        """Read one recording from JSON, or from a header and a row, to fill a form with."""
        self._authorise(request)
        body = await read_small_body(request.receive)
        with self._workers.place():
            pasted = await self._workers.run(request, jobs.read_pasted, self.model, body)
        return Response(pasted.model_dump_json(), media_type=JSON)

    def _authorise(self, request: Request) -> None:
        if self._key is None:
            return
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        matches = secrets.compare_digest(token.strip().encode("latin-1"), self._key)
        if not matches or scheme.lower() != "bearer":
            raise UnauthorisedError(
                "The API key is missing or wrong. Send it as `Authorization: Bearer KEY`."
            )

    def _begin(self, request: Request) -> tuple[BatchOptions, Form]:
        self._authorise(request)
        check_declared_size(request, self._settings)
        accepted = request.headers.get("accept", "").lower()
        form = min(
            (each for each in Form if each in accepted), key=accepted.find, default=Form.JSON
        )
        return read_query(BatchOptions, request.scope["query_string"]), form

    def _respond(self, outcome: jobs.Outcome, kind: str) -> Response:
        self._metrics.count_screened(outcome.tally)
        return Response(outcome.body, headers=outcome.headers, media_type=kind)
