"""Clients that stall or never read, and a machine on which workers cannot start."""

import json
import os
import select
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


def connect(stack, server):
    address = "127.0.0.1", server.client.base_url.port
    return stack.enter_context(socket.create_connection(address, 30))


def only_listens(server):
    sockets = psutil.Process(server.process.pid).net_connections()
    return {each.status for each in sockets} == {psutil.CONN_LISTEN}


def begin(stack, server, route, body, declared=None):
    connection = connect(stack, server)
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
        while server.log.read_text().count(BATCH) < 6:
            peak = max(peak, memory().rss)
            time.sleep(0.05)
        assert peak - before < 4.5 * answer
        assert server.client.post(BATCH, json=[example]).is_success


def test_every_kind_of_silent_client_is_cut_off_and_a_lost_answer_is_logged(example):
    table = oxford_like(4000).write_csv().encode()
    with serving(stall_seconds=1, idle_seconds=3) as server, ExitStack() as stack:
        for sent in (b"", b"POST /v1/screen HTTP/1.1\r\nHo"):
            connect(stack, server).sendall(sent)
        refused = begin(stack, server, "/v1/screen?x=1", b"", 500)
        assert refused.recv(12) == b"HTTP/1.1 422"
        refused.sendall(b"{")
        begin(stack, server, BATCH, table)
        begin(stack, server, "/v1/screen", b"{", 500).close()
        wait_until(lambda: only_listens(server), 20)
        wait_until(lambda: server.log.read_text().count('"status":499') == 2, 5)
        assert "error" not in server.log.read_text().lower()


def test_a_client_that_asks_for_files_and_reads_none_is_cut_off():
    script = b"GET /swagger/swagger-ui-bundle.js HTTP/1.1\r\nHost: x\r\n\r\n"
    with serving(stall_seconds=1, idle_seconds=3) as server, ExitStack() as stack:
        connect(stack, server).sendall(script * 10)  # one alone fits in the system's buffer
        wait_until(lambda: only_listens(server), 20)


def test_a_slow_but_steady_reader_gets_its_whole_answer():
    table = oxford_like(4000).write_csv()
    with serving(stall_seconds=1) as server:
        parts = []
        with server.client.stream("POST", BATCH, content=table) as response:
            for part in response.iter_bytes(2**20):
                parts.append(part)
                time.sleep(0.3)
        assert len(json.loads(b"".join(parts))["recordings"]) == 4000


def test_stalled_single_bodies_share_the_room_for_uploads():
    with serving(max_upload_mib=1, heavy_workers=1, heavy_queue=0) as server, ExitStack() as stack:
        stalled = [begin(stack, server, "/v1/screen", bytes(200_000), 2**18) for _ in range(8)]
        answered, _, _ = select.select(stalled, [], [], 10)
        assert answered[0].recv(12) == b"HTTP/1.1 503"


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


def with_broken(package, folder):
    (folder / f"{package}.py").write_text("raise ImportError('this processor is too old')")
    port, search = free_port(), os.pathsep.join([str(folder), os.environ.get("PYTHONPATH", "")])
    env = environment() | {"PYTHONPATH": search.rstrip(os.pathsep), "PYTHONDONTWRITEBYTECODE": "1"}
    return started([VOICESCREEN, "serve", "--port", port], port, env)


def test_health_and_the_log_say_when_workers_cannot_start(tmp_path, example):
    with with_broken("polars", tmp_path) as server:
        wait_until(lambda: not server.client.get("/health").is_success, 20)  # with no job sent
        health = server.client.get("/health")
        assert (health.status_code, health.json()["status"]) == (503, "degraded")
        assert "cannot start a worker" in server.client.post(BATCH, json=[example]).text
        assert "this processor is too old" in server.log.read_text()
        assert server.client.post("/v1/screen", json=example).is_success
        (tmp_path / "polars.py").unlink()
        wait_until(lambda: server.client.get("/health").is_success)


def test_an_audio_library_that_does_not_load_is_named(tmp_path, example):
    with with_broken("parselmouth", tmp_path) as server:
        why = wait_until(lambda: server.client.get("/health").json()["why_no_audio"], 20)
        assert "parselmouth is installed, but does not load" in why
        assert not psutil.Process(server.process.pid).children()
        refusal = server.client.post("/v1/screen/audio", content=b"RIFF")
        assert (refusal.status_code, refusal.json()["detail"][0]["msg"]) == (501, why)
        assert server.client.post(BATCH, json=[example]).is_success


@pytest.mark.parametrize("folder", ["absent", ""])
def test_a_missing_folder_for_metrics_stops_start_up(folder, tmp_path):
    env = environment(port=free_port()) | {"PROMETHEUS_MULTIPROC_DIR": folder}
    result = subprocess.run(
        [VOICESCREEN, "serve"], env=env, cwd=tmp_path, capture_output=True, text=True, timeout=30
    )
    assert (result.returncode, result.stderr[:31]) == (1, "Error: PROMETHEUS_MULTIPROC_DIR")
