"""The application factory."""

from importlib.metadata import version
from typing import Any, Literal

from fastapi import FastAPI, Response
from fastapi.middleware.cors import CORSMiddleware
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_LATEST
from pydantic import BaseModel
from starlette.exceptions import HTTPException

from voicescreen.errors import VoicescreenError
from voicescreen.http.descriptions import measures_schema
from voicescreen.http.errors import handle_error
from voicescreen.http.metrics import Metrics
from voicescreen.http.models import models_router
from voicescreen.http.observer import RequestObserver
from voicescreen.http.pages import mount_pages
from voicescreen.http.routes import KEY_SCHEME, RouteMounter, schema_name
from voicescreen.http.screening import ScreeningRoutes
from voicescreen.http.served import Served, audio_models, load_served
from voicescreen.http.workers import Workers
from voicescreen.settings import Settings


class Health(BaseModel):
    status: Literal["ok"] = "ok"
    models: dict[str, str]


def create_app(settings: Settings | None = None) -> FastAPI:
    settings = settings or Settings.read()
    served, metrics = load_served(settings), Metrics()
    app = FastAPI(
        title="voicescreen",
        version=version("voicescreen"),
        description="Screens for Parkinson's disease from the voice, and says why. "
        "A research aid, not a medical device.",
        docs_url=None,
        redoc_url=None,
        openapi_url=None,
        exception_handlers={VoicescreenError: handle_error, HTTPException: handle_error},
        # Its traces would carry paths, queries and error texts to wherever they are exported.
        telemetry={"tracing": False, "metrics": False, "logs": False},
    )
    _mount_screening(app, served, settings, metrics)
    app.include_router(models_router(served, settings))
    mount_pages(app)

    @app.get("/health", tags=["Operation"])
    async def health() -> Health:
        """The service is up, with these models at these versions."""
        return Health(models={name: each.model.version for name, each in served.items()})

    @app.get("/metrics", tags=["Operation"], response_class=PlainTextResponse)
    def prometheus_metrics() -> Response:
        return Response(metrics.render(), media_type=CONTENT_TYPE_LATEST)

    @app.get("/openapi.json", include_in_schema=False)
    def openapi() -> dict[str, Any]:
        document = app.openapi()
        components = document["components"]
        for name, each in served.items():
            components["schemas"][schema_name(name)] = measures_schema(each.model)
        if settings.api_key:
            components["securitySchemes"] = {KEY_SCHEME: {"type": "http", "scheme": "bearer"}}
        return document

    if settings.cors_origins:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=settings.cors_origins,
            allow_methods=["GET", "POST"],
            allow_headers=["Authorization", "Content-Type"],
            expose_headers=[
                "Retry-After",
                "X-Request-ID",
                "X-Sheet",
                "X-Id-Column",
                "X-Speaker-Column",
                "X-Warnings",
            ],
        )
    app.add_middleware(RequestObserver, metrics=metrics, access_log=settings.access_log)
    return app


def _mount_screening(
    app: FastAPI, served: dict[str, Served], settings: Settings, metrics: Metrics
) -> None:
    workers, mount = Workers(settings), RouteMounter(app, needs_key=bool(settings.api_key))
    routes = {
        name: ScreeningRoutes(each.model, settings, workers, metrics)
        for name, each in served.items()
    }
    default = served[settings.default_model].model
    defaults = ScreeningRoutes(default, settings, workers, metrics, audio_models(served, settings))
    mount.tables("/v1", "Screening", defaults)
    mount.audio("/v1", "Screening", defaults)
    for name, each in routes.items():
        prefix, tag = f"/v1/models/{name}", f"Model {name}"
        mount.tables(prefix, tag, each)
        mount.pasting(prefix, tag, each)
        mount.unlisted(f"{prefix}/batch", each.batch)
        if each.model.why_not_audio:
            mount.unlisted(f"{prefix}/screen/audio", each.audio)  # to say why not
        else:
            mount.audio(prefix, tag, each)
