"""Clients that stall or never read, and a machine on which workers cannot start."""

import os
import socket
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import psutil
import pytest

from tests.servers import environment, free_port, serving, started, wait_until
from tests.synthetic import oxford_like

BATCH = "/v1/screen/batch"
VOICESCREEN = Path(sys.executable).with_name("voicescreen")


def begin(stack, server, route, body, declared=None):
    connection = stack.enter_context(
        socket.create_connection(("127.0.0.1", server.client.base_url.port), 30)
    )
    head = f"POST {route} HTTP/1.1\r\nHost: x\r\nContent-Length: {declared or len(body)}\r\n\r\n"
    connection.sendall(head.encode() + body)
    return connection


def test_stalled_bodies_block_nobody_and_time_out(example):
    with serving(stall_seconds=4) as server, ExitStack() as stack:
        stalled = [begin(stack, server, BATCH, b"id,", 10**6) for _ in range(20)]
        stalled += [begin(stack, server, "/v1/screen", start, 500) for start in (b"", b"{")]
        assert server.client.post(BATCH, json=[example]).is_success
        assert [each.recv(12) for each in stalled] == [b"HTTP/1.1 408"] * 22


def test_uploads_that_stand_still_give_up_their_room(example):
    with serving(max_upload_mib=1, heavy_workers=1, heavy_queue=1) as server, ExitStack() as stack:
        stalled = [begin(stack, server, BATCH, bytes(2**20 - 1), 2**20) for _ in range(2)]
        wait_until(lambda: server.client.post(BATCH, json=[example]).status_code == 503)
        wait_until(lambda: server.client.post(BATCH, json=[example]).is_success, seconds=10)
        assert b"HTTP/1.1 408" in [each.recv(12) for each in stalled[:1]]


def test_answers_that_are_never_read_do_not_pile_up(example):
    table = oxford_like(4000).write_csv().encode()
    with serving(max_upload_mib=8) as server, ExitStack() as stack:
        answer = len(server.client.post(BATCH, content=table).content)
        memory = psutil.Process(server.process.pid).memory_info
        before, peak = memory().rss, 0
        for _ in range(7):
            begin(stack, server, BATCH, table)
        while server.log.read_text().count('"status":200') < 6:
            peak = max(peak, memory().rss)
            time.sleep(0.05)
        assert peak - before < 4.5 * answer
        assert server.client.post(BATCH, json=[example]).is_success


def test_a_stray_module_breaks_nothing_and_a_killed_parent_takes_its_workers(
    tmp_path, example, monkeypatch
):
    (tmp_path / "signal.py").write_text("raise SystemExit(7)")
    monkeypatch.chdir(tmp_path)
    with serving("--workers", 2) as server:
        assert server.client.post(BATCH, json=[example]).is_success
        wait_until(lambda: server.log.read_text().count("startup complete") == 2)
        family = psutil.Process(server.process.pid).children(recursive=True)
        server.process.kill()
        wait_until(
            lambda: all(not p.is_running() or p.status() == psutil.STATUS_ZOMBIE for p in family),
            20,
        )


def test_health_and_the_log_say_when_workers_cannot_start(tmp_path, example):
    (tmp_path / "polars.py").write_text("raise ImportError('this processor is too old')")
    port, search = free_port(), os.pathsep.join([str(tmp_path), os.environ.get("PYTHONPATH", "")])
    env = environment() | {"PYTHONPATH": search.rstrip(os.pathsep), "PYTHONDONTWRITEBYTECODE": "1"}
    with started([VOICESCREEN, "serve", "--port", port], port, env) as server:
        assert "cannot start a worker" in server.client.post(BATCH, json=[example]).text
        health = server.client.get("/health")
        assert (health.status_code, health.json()["status"]) == (503, "degraded")
        assert "this processor is too old" in server.log.read_text()
        assert server.client.post("/v1/screen", json=example).is_success
        (tmp_path / "polars.py").unlink()
        wait_until(lambda: server.client.get("/health").is_success)


@pytest.mark.parametrize("folder", ["absent", ""])
def test_a_missing_folder_for_metrics_stops_start_up(folder, tmp_path):
    env = environment(port=free_port()) | {"PROMETHEUS_MULTIPROC_DIR": folder}
    result = subprocess.run(
        [VOICESCREEN, "serve"], env=env, cwd=tmp_path, capture_output=True, text=True, timeout=30
    )
    assert (result.returncode, result.stderr[:31]) == (1, "Error: PROMETHEUS_MULTIPROC_DIR")
