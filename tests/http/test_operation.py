"""Keys, limits, capacity, metrics, logs and shutdown, on real servers."""

import asyncio
import json
import select
import signal
import sys
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import httpx
import psutil
import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.audio.synthetic import encode, vowel
from tests.servers import run_apart, serving, wait_until
from tests.synthetic import oxford_like
from tests.workbooks import far_cell, packed_zeros
from voicescreen.http.app import create_app
from voicescreen.settings import Settings

BATCH = "/v1/screen/batch"
SLOW = f"{BATCH}?engine=library"


def worker_of(server):
    return wait_until(lambda: psutil.Process(server.process.pid).children())[0]


def test_with_a_key_every_screening_route_needs_it_and_cross_origin_is_by_list(client, example):
    with serving(
        api_key="s3cret\n", cors_origins="https://a.example, https://B.example:443/"
    ) as server:
        paths = server.client.get("/openapi.json").json()["paths"]
        routes = [path for path, methods in paths.items() if "post" in methods]
        assert len(routes) == 22
        assert all(paths[route]["post"]["security"] for route in routes)
        for route in routes:
            for header in ("", "Bearer wrong", "Basic s3cret", "Bearer é".encode()):
                response = server.client.post(
                    route, json=example, headers={"Authorization": header}
                )
                assert (response.status_code, response.headers["WWW-Authenticate"]) == (
                    401,
                    "Bearer",
                )
        for origin, allowed in (("https://b.example", True), ("https://c.example", False)):
            headers = {"Authorization": "Bearer s3cret", "Origin": origin}
            response = server.client.post("/v1/screen", json=example, headers=headers)
            assert response.status_code == 200
            assert ("access-control-allow-origin" in response.headers) == allowed
    unconfigured = client.post("/v1/screen", json=example, headers={"Origin": "https://b.example"})
    assert "access-control-allow-origin" not in unconfigured.headers


@pytest.mark.parametrize(
    "setting",
    [
        {"api_key": " "},
        {"api_key": "a\nb"},
        {"cors_origins": "a.example/page"},
        {"port": "http"},
        {"heavy_workers": 0},
        {"heavy_seconds": "inf"},
    ],
)
def test_a_bad_setting_stops_start_up_by_name(setting):
    result = run_apart("voicescreen", "serve", **setting)
    assert result.returncode == 1
    assert f"VOICESCREEN_{next(iter(setting)).upper()}" in result.stderr


def test_each_limit_admits_its_value_and_refuses_the_next(example):
    limits = {
        "max_upload_mib": 1,
        "max_batch_rows": 120,
        "max_library_rows": 2,
        "max_audio_files": 2,
    }
    take = ("file", encode(vowel()))

    def wide(rows):
        """5,000 columns, for most of which the rows have no cell."""
        return oxford_like(rows).write_csv().replace("\n", "".join(spare_names) + "\n", 1)

    spare_names = [f",c{number}" for number in range(5000 - oxford_like(1).width)]
    with serving(**limits) as server:
        post = server.client.post
        assert post(BATCH, content=wide(104)).status_code == 200
        assert post(BATCH, content=oxford_like(120).write_csv()).status_code == 200
        assert post(f"{SLOW}&explain=none", content=oxford_like(2).write_csv()).status_code == 200
        assert post("/v1/screen/audio", files=[take] * 2).status_code == 200
        refusals = [
            post(BATCH, content=oxford_like(121).write_csv()),
            post(BATCH, content=oxford_like(121).write_json()),
            post(BATCH, content=wide(105)),
            post(SLOW, content=oxford_like(3).write_csv()),
            post(BATCH, content=bytes(2**20 + 1)),
            post(BATCH, content=iter([bytes(2**19)] * 3)),
            post(BATCH, content=packed_zeros(3 * 2**20)),
            post(BATCH, content=far_cell()),
            post("/v1/screen/audio", files=[take] * 3),
        ]
        assert [each.status_code for each in refusals] == [413] * len(refusals)
        assert all("command line" in each.text for each in refusals)
        padded = json.dumps(example).encode().ljust(2**18)
        assert post("/v1/screen", content=padded).status_code == 200
        assert post("/v1/screen", content=iter([padded, b" "])).status_code == 413


def test_at_capacity_heavy_work_waits_single_requests_flow_and_a_death_costs_one_request(example):
    table = oxford_like(200).write_csv()
    with serving(heavy_workers=1, heavy_queue=0) as server, ThreadPoolExecutor() as pool:
        doomed = pool.submit(server.client.post, SLOW, content=table)
        worker = worker_of(server)
        worker.suspend()
        for route in (BATCH, "/v1/screen/audio", "/v1/screen?engine=library"):
            busy = server.client.post(route, json=example)
            assert (busy.status_code, busy.headers["Retry-After"]) == (503, "2")
        assert server.client.post("/v1/screen", json=example).status_code == 200
        assert server.client.get("/health").status_code == 200
        worker.kill()
        assert doomed.result().status_code == 503
        assert server.client.post(BATCH, content=table).status_code == 200


def test_a_job_whose_client_has_left_is_stopped():
    table = oxford_like(2).write_csv()
    with serving(heavy_workers=1, heavy_seconds=600) as server:
        assert server.client.post(BATCH, content=table).is_success
        worker = worker_of(server)
        worker.suspend()
        with pytest.raises(httpx.ReadTimeout):
            server.client.post(BATCH, content=table, timeout=0.3)
        wait_until(lambda: not worker.is_running())
        assert server.client.post(BATCH, content=table).is_success


def test_a_port_in_use_is_a_failure(server):
    result = run_apart("voicescreen", "serve", "--port", httpx.URL(server.url).port)
    assert (result.returncode, "already in use" in result.stderr) == (1, True)


def test_a_stuck_job_is_stopped():
    table = oxford_like(2).write_csv()
    with serving(heavy_seconds=4) as server:
        wait_until(lambda: server.client.post(BATCH, content=table).is_success)
        worker = worker_of(server)
        worker.suspend()
        late = server.client.post("/v1/screen/audio", content=encode(vowel()))
        assert (late.status_code, late.headers["Retry-After"]) == (503, "2")
        assert "took over 4 seconds" in late.text
        wait_until(lambda: not worker.is_running())


def test_sigterm_finishes_the_request_in_flight_and_leaves_no_process():
    with serving() as server, ThreadPoolExecutor() as pool:
        in_flight = pool.submit(server.client.post, BATCH, content=oxford_like(3000).write_csv())
        worker = worker_of(server)
        server.process.send_signal(signal.SIGTERM)
        assert len(in_flight.result().json()["recordings"]) == 3000
        server.process.wait(30)
        wait_until(lambda: not worker.is_running() or worker.status() == psutil.STATUS_ZOMBIE)


def test_log_lines_are_written_whole_and_none_is_lost_at_shutdown(monkeypatch):
    writes = []
    monkeypatch.setattr(sys, "stderr", SimpleNamespace(write=writes.append))

    async def serve_and_stop():
        app = create_app(Settings())
        client = httpx.AsyncClient(transport=httpx.ASGITransport(app), base_url="http://x")
        async with app.router.lifespan_context(app):
            await asyncio.gather(*(client.get("/absent") for _ in range(200)))
        return "".join(writes)

    assert len([*map(json.loads, asyncio.run(serve_and_stop()).splitlines())]) == 200
    assert all(each.endswith("\n") and len(each) <= select.PIPE_BUF for each in writes if each)


def test_metrics_add_up_across_workers_and_logs_hold_no_user_data(model, example):
    wild = example | {"id": "patient-zq", "MDVP:Fhi(Hz)": 1234.567}
    with serving("--workers", 2) as server, ThreadPoolExecutor(8) as pool:
        wait_until(lambda: server.log.read_text().count("startup complete") == 2)
        closing = {"Connection": "close"}  # each request may then reach either worker
        singles = list(
            pool.map(
                lambda _: server.client.post("/v1/screen", json=wild, headers=closing), range(60)
            )
        )
        server.client.post(f"{BATCH}?speaker=id", json=[wild, wild | {"PPE": "zq"}])
        server.client.post("/v1/screen/audio", files={"file": ("zq.wav", b"zq")})
        server.client.get("/v1/models/zq?zq")
        server.client.get("/zq")
        ids = {each.headers["X-Request-ID"] for each in singles}
        log = wait_until(
            lambda: (text := server.log.read_text()).count("request_id") >= 65 and text
        )
        text = httpx.get(f"{server.url}/metrics", trust_env=False).text
    found = {
        (
            sample.name.removeprefix("voicescreen_"),
            *sorted({*sample.labels.values()} - {model.version}),
        ): sample.value
        for family in text_string_to_metric_families(text)
        for sample in family.samples
    }
    assert found["requests_total", "/v1/screen", "200"] == 60
    assert found["request_seconds_count", "/v1/screen"] == 60
    assert found["calls_total", "clear", "oxford"] + found["calls_total", "oxford", "refer"] == 61
    assert (
        found["outside_range_total", "oxford"]
        == found["clipped_total", "MDVP:Fhi(Hz)", "oxford"]
        == 61
    )
    assert found["rejected_total", "oxford"] == 1
    assert f'model="oxford",version="{model.version}"' in text
    assert log.count(f'"model":"oxford","version":"{model.version}"') == 61
    assert len(ids) == 60
    assert all(f'"{each}"' in log for each in ids)
    assert not any(secret in log + text for secret in ("zq", "1234.567"))
