"""Running the service under uvicorn."""

import gc
import math
import multiprocessing
import os
import signal
import sys
import tempfile
import threading
from contextlib import ExitStack
from multiprocessing.process import BaseProcess

import uvicorn
from fastapi import FastAPI

from voicescreen.audio import why_not_installed
from voicescreen.common.garbage import collect_seldom
from voicescreen.common.terminal import FAILED, SOME_REJECTED, tell
from voicescreen.http.app import create_app
from voicescreen.http.connections import WatchedConnection
from voicescreen.http.metrics import SHARED_FOLDER
from voicescreen.http.served import load_served
from voicescreen.settings import PREFIX, Settings

_THREAD_POOLS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "POLARS_MAX_THREADS")


def run(flags: dict[str, object]) -> None:
    # Worker processes read their settings from the environment, so the flags go there.
    os.environ.update({PREFIX + k.upper(): str(v) for k, v in flags.items() if v is not None})
    for pool in _THREAD_POOLS:  # the processes are the parallelism
        os.environ.setdefault(pool, "1")
    settings = Settings.read()
    if why := why_not_installed():
        tell(why)
    with ExitStack() as stack:
        if settings.workers > 1:
            load_served(settings)  # fail here, once and clearly, not in every worker
            folder = tempfile.TemporaryDirectory(prefix="voicescreen-metrics-")
            os.environ[SHARED_FOLDER] = stack.enter_context(folder)
        try:
            uvicorn.run(
                f"{__name__}:{prepared_app.__name__}",
                factory=True,
                host=settings.host,
                port=settings.port,
                workers=settings.workers,
                access_log=False,  # uvicorn's would hold addresses, paths and queries
                proxy_headers=False,
                server_header=False,
                http=WatchedConnection,
                ws="none",
                timeout_keep_alive=settings.idle_seconds,
                timeout_graceful_shutdown=math.ceil(settings.heavy_seconds) + 5,
            )
        except SystemExit as stop:
            # uvicorn has said why. Its exit code would mean "some rows were rejected" here.
            sys.exit(FAILED if stop.code == SOME_REJECTED else stop.code)


def _end_with(parent: BaseProcess) -> None:
    """A parent that is killed outright cannot stop its workers, which would go on serving."""
    parent.join()
    signal.raise_signal(signal.SIGTERM)


def prepared_app() -> FastAPI:
    app = create_app()
    if parent := multiprocessing.parent_process():
        threading.Thread(target=_end_with, args=[parent], daemon=True).start()
    gc.freeze()  # loaded code and models never become garbage
    collect_seldom()
    return app
