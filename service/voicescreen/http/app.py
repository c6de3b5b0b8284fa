"""The application factory."""

import math
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from typing import Any, Literal

from fastapi import FastAPI, Response
from fastapi.exceptions import RequestValidationError
from fastapi.middleware.cors import CORSMiddleware
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_LATEST
from pydantic import BaseModel
from starlette.exceptions import HTTPException

from voicescreen.audio import why_not_installed
from voicescreen.errors import VoicescreenError
from voicescreen.http.descriptions import measures_schema, schema_name, with_table_uploads
from voicescreen.http.errors import handle_error
from voicescreen.http.metrics import Metrics
from voicescreen.http.models import models_router
from voicescreen.http.observer import Log, RequestObserver
from voicescreen.http.pages import mount_pages
from voicescreen.http.routes import RouteMounter
from voicescreen.http.screening import ScreeningRoutes, Shared
from voicescreen.http.served import Served, audio_models, load_served
from voicescreen.http.shortcut import Shortcuts
from voicescreen.http.transfers import Transfers
from voicescreen.http.workers import Workers
from voicescreen.settings import MIB, Settings


class Health(BaseModel):
    status: Literal["ok", "degraded"]
    models: dict[str, str]
    why_degraded: str | None
    why_no_audio: str | None


def create_app(settings: Settings | None = None) -> FastAPI:
    settings = settings or Settings.read()
    served, log = load_served(settings), Log()
    shared = _shared(served, settings, log)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        if settings.warm_worker:
            default = served[settings.default_model].model
            shared.workers.warm_up([default, *audio_models(served, settings)])
        yield
        log.flush()

    app = FastAPI(
        lifespan=lifespan,
        title="voicescreen",
        version=version("voicescreen"),
        description="Screens for Parkinson's disease from the voice, and says why. "
        "A research aid, not a medical device.",
        docs_url=None,
        redoc_url=None,
        openapi_url=None,
        exception_handlers=dict.fromkeys(
            (VoicescreenError, HTTPException, RequestValidationError), handle_error
        ),
        redirect_slashes=False,
        servers=[{"url": "."}],  # beside this document, whatever a proxy's prefix
        # Its traces would carry paths, queries and error texts to wherever they are exported.
        telemetry={"tracing": False, "metrics": False, "logs": False},
    )
    _mount_screening(app, served, shared)
    app.include_router(models_router(served, settings))
    mount_pages(app)

    @app.get("/health", tags=["Operation"], responses={503: {"model": Health}})
    async def health(response: Response) -> Health:
        """The service is up, with these models at these versions, and can do heavy work."""
        fault = await shared.workers.fault()
        response.status_code = 503 if fault else 200
        return Health(
            status="degraded" if fault else "ok",
            models={name: each.model.version for name, each in served.items()},
            why_degraded=fault,
            why_no_audio=why_not_installed() or shared.workers.audio_fault,
        )

    @app.get("/metrics", tags=["Operation"], response_class=PlainTextResponse)
    async def prometheus_metrics() -> Response:
        return Response(shared.metrics.render(), media_type=CONTENT_TYPE_LATEST)

    @app.get("/openapi.json", include_in_schema=False)
    def openapi(uploads: bool = False) -> dict[str, Any]:
        document = app.openapi()
        components = document["components"]
        for name, each in served.items():
            components["schemas"][schema_name(name)] = measures_schema(each.model)
        return with_table_uploads(document) if uploads else document

    if settings.cors_origins:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=settings.cors_origins,
            allow_methods=["GET", "POST"],
            allow_headers=["Authorization", "Content-Type"],
            expose_headers=[
                "Content-Disposition",
                "Retry-After",
                "X-Request-ID",
                "X-Sheet",
                "X-Id-Column",
                "X-Speaker-Column",
                "X-Warnings",
            ],
        )
    app.add_middleware(
        RequestObserver, metrics=shared.metrics, log=log, access_log=settings.access_log
    )
    return app


def _shared(served: dict[str, Served], settings: Settings, log: Log) -> Shared:
    upload, places = settings.max_upload_mib * MIB, settings.heavy_workers + settings.heavy_queue
    uploads = Transfers(places * upload, settings.stall_seconds, settings.upload_seconds)
    answers = Transfers(upload, settings.unread_seconds, math.inf)
    metrics = Metrics((each.model for each in served.values()), settings.patient_share)
    return Shared(settings, metrics, Workers(settings, answers, log), uploads)


def _mount_screening(app: FastAPI, served: dict[str, Served], shared: Shared) -> None:
    mount, settings = RouteMounter(app, shared), shared.settings
    default = served[settings.default_model].model
    defaults = ScreeningRoutes(default, shared, audio_models(served, settings))
    mount.tables("/v1", "Screening", defaults)
    mount.audio("/v1", "Screening", defaults)
    mount.reading("/v1/sheets/read", "Screening", defaults.read_sheet, "Read a list of people")
    for name, each in served.items():
        place = f"/v1/models/{name}", f"Model {name}", ScreeningRoutes(each.model, shared)
        mount.tables(*place)
        # A model that takes no audio has the route too, to say why not.
        mount.audio(*place, is_listed=not each.model.why_not_audio)
        mount.reading(f"{place[0]}/read", place[1], place[2].read, "Read a pasted row")
    app.add_middleware(Shortcuts, by_path=mount.shortcuts)
