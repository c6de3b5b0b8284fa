"""Real servers and commands, started as a user would start them."""

import os
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx

KEPT = ("VOICESCREEN_DATA", "VOICESCREEN_SEGMENTATION")


def environment(**settings):
    """This process's environment, with no voicescreen setting but its folders and these."""
    inherited = {
        name: value
        for name, value in os.environ.items()
        if name in KEPT or not name.startswith("VOICESCREEN_")
    }
    return inherited | {f"VOICESCREEN_{name.upper()}": str(v) for name, v in settings.items()}


def run(command, *arguments, cwd=None, **settings):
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
