"""Real servers and commands, started as a user would start them."""

import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import chdir, contextmanager
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from pathlib import Path

import httpx
from typer.testing import CliRunner

KEPT = ("VOICESCREEN_DATA", "VOICESCREEN_SEGMENTATION")
_APPS = {"voicescreen": "voicescreen.cli", "voicescreen-train": "voicescreen_training.commands"}


def environment(**settings):
    """This process's environment, with no voicescreen setting but its folders and these."""
    inherited = {
        name: value
        for name, value in os.environ.items()
        if name in KEPT or not name.startswith("VOICESCREEN_")
    }
    settings.setdefault("warm_worker", False)  # which few tests need, and takes two seconds
    return inherited | {f"VOICESCREEN_{name.upper()}": str(v) for name, v in settings.items()}


def run(command, *arguments, cwd="."):
    """In this process, which has loaded its libraries already. `run_apart` starts a real one."""
    app = import_module(_APPS[command]).app
    handlers = {each: signal.getsignal(each) for each in (signal.SIGTERM, signal.SIGHUP)}
    # The command sets this for its children. Naming it here has it put back afterwards.
    changes = {"PYTHONSAFEPATH": None}
    try:
        with chdir(cwd):
            ran = CliRunner().invoke(
                app, [*map(str, arguments)], env=changes, catch_exceptions=False
            )
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
    return subprocess.CompletedProcess(arguments, ran.exit_code, ran.stdout, ran.stderr)


def run_apart(command, *arguments, cwd=None, **settings):
    program = Path(sys.executable).with_name(command)
    result = subprocess.run(
        [program, *map(str, arguments)],
        capture_output=True,
        text=True,
        cwd=cwd,
        env=environment(**settings),
        timeout=600,
    )
    assert "Traceback" not in result.stderr, result.stderr
    return result


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@dataclass
class Server:
    url: str
    client: httpx.Client
    process: subprocess.Popen
    log: Path


def serving(*arguments, port=None, **settings):
    """`serving("--workers", 2, api_key="k")` runs `voicescreen serve` on a free loopback port."""
    port = port or free_port()
    command = [Path(sys.executable).with_name("voicescreen"), "serve", "--port", port, *arguments]
    return started(command, port, environment(**settings))


@contextmanager
def started(command, port, env):
    url = f"http://127.0.0.1:{port}"
    with (
        tempfile.NamedTemporaryFile(suffix=".log") as log,
        httpx.Client(base_url=url, timeout=120, trust_env=False) as client,
    ):
        process = subprocess.Popen(list(map(str, command)), stdout=log, stderr=log, env=env)
        try:
            wait_until(lambda: process.poll() is not None or _answers(client))
            assert process.poll() is None, Path(log.name).read_text()
            yield Server(url, client, process, Path(log.name))
        finally:
            process.terminate()
            try:
                process.wait(30)
            finally:
                process.kill()


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (outcome := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.01)
    return outcome


def _answers(client):
    try:
        return client.get("/health").is_success
    except httpx.TransportError:
        return False


run_train = partial(run, "voicescreen-train")
