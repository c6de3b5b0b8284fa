"""Other people's clients, load balancers and clusters, and what an operator sees of refusals."""

import json
import re
import socket
import subprocess
import time

import numpy as np
import psutil
import pytest

import voicescreen
from tests.audio.synthetic import encode, speech, vowel
from tests.programs import program
from tests.servers import serving, wait_until
from tests.synthetic import oxford_like
from voicescreen.http.jobs import Form
from voicescreen.settings import Settings

JAVA = """
import java.net.URI;
import java.net.http.*;
import java.nio.file.Path;

class Post {
    public static void main(String[] given) throws Exception {
        var client = HttpClient.newHttpClient();
        var body = HttpRequest.BodyPublishers.ofFile(Path.of(given[1]));
        var request = HttpRequest.newBuilder(URI.create(given[0])).POST(body).build();
        for (int turn = 0; turn < 2; turn++) {
            System.out.print(client.send(request, HttpResponse.BodyHandlers.ofString()).body());
        }
    }
}
"""


@pytest.mark.parametrize(("route", "rows"), [("/v1/screen", 0), ("/v1/screen/batch", 900)])
@pytest.mark.parametrize("name", ["curl", "java"])
def test_a_client_that_offers_http2_can_post(server, example, tmp_path, name, route, rows):
    body, url = tmp_path / "body", f"{server.url}{route}?explain=none"
    body.write_text(oxford_like(rows).write_csv() if rows else json.dumps(example))
    (tmp_path / "Post.java").write_text(JAVA)
    options = {
        "curl": ["-s", "--http2", "--noproxy", "*", "--data-binary", f"@{body}", url, url],
        "java": [tmp_path / "Post.java", url, body],
    }
    answers = subprocess.check_output([program(name), *options[name]])
    assert answers == 2 * server.client.post(url, content=body.read_bytes()).content


def test_an_idle_connection_outlasts_a_load_balancers_but_not_its_own_limit():
    assert Settings().idle_seconds > 60
    with (
        serving(stall_seconds=0.25, idle_seconds=7) as server,
        socket.create_connection(("127.0.0.1", server.client.base_url.port), 30) as connection,
    ):
        for wait in (5.5, 0):  # past uvicorn's usual five seconds, and our bound on silence
            connection.sendall(b"HEAD /absent HTTP/1.1\r\nHost: x\r\n\r\n")
            assert connection.recv(1000).startswith(b"HTTP/1.1 404")
            time.sleep(wait)
        assert connection.recv(1) == b""


def test_the_address_that_kubernetes_gives_a_service_of_our_name_is_no_port(monkeypatch):
    monkeypatch.setenv("VOICESCREEN_PORT", "tcp://10.0.0.11:80")
    monkeypatch.setenv("VOICESCREEN_PORT_80_TCP", "tcp://10.0.0.11:80")
    monkeypatch.setenv("VOICESCREEN_SERVICE_HOST", "10.0.0.11")
    assert (Settings.read().host, Settings.read().port) == ("127.0.0.1", 8000)


def test_a_healthy_server_has_a_worker_that_has_heard_audio_already():
    with serving(warm_worker=True) as server:
        [worker] = psutil.Process(server.process.pid).children()
        assert any("parselmouth" in each.path for each in worker.memory_maps())
        assert server.client.post("/v1/screen/audio", content=encode(vowel())).is_success
        assert psutil.Process(server.process.pid).children() == [worker]


def test_refusals_and_borderline_calls_are_counted_but_what_ifs_are_not(model):
    silence, rows = encode(np.zeros(32_000)), oxford_like(40).to_dicts()
    rows[0] |= {"refusal": "the user's own words"}
    borderline = sum(model.screen(row).borderline for row in rows[1:])
    with serving() as server:
        post = server.client.post
        for count in ("true", "false"):
            query = {"count": count, "language": "en"}
            post("/v1/screen/audio", content=silence, params=query)
            post(
                "/v1/screen/audio",
                files=[("file", silence), ("file", encode(speech()))],
                params=query,
            )
            post("/v1/screen/batch", json=rows, params=query)
            post("/v1/screen", json=model.spec.examples["patient-like"], params=query)
        text = server.client.get("/metrics").text
        log = wait_until(lambda: "/metrics" in (found := server.log.read_text()) and found)

    def total(pattern):
        return sum(map(float, re.findall(rf"voicescreen_{pattern}.*}} (.*)", text)))

    assert total('refusals_total{code="silence",model="reading-en"') == 2
    assert total('refusals_total{code="refused_before",model="oxford"') == 1
    assert total('borderline_total{model="oxford"') == borderline > 0
    assert total("calls_total") == 1 + 39 + 1
    refused = next(json.loads(line) for line in log.splitlines() if '"status":422' in line)
    assert (refused["model"], refused["refusal"]) == ("reading-en", "silence")


@pytest.mark.parametrize(("form", "name"), [(Form.CSV, "csv"), (Form.WORKBOOK, "xlsx")])
def test_an_export_is_an_attachment_with_the_same_bytes_each_time(client, example, form, name):
    first = client.post("/v1/screen/batch", json=[example], headers={"Accept": form})
    assert first.headers["Content-Disposition"] == f'attachment; filename="results.{name}"'
    time.sleep(1.1 * (form == Form.WORKBOOK))  # which holds the time to the second
    assert client.send(first.request).content == first.content


def test_python_gives_the_answer_that_http_does(client, tmp_path, monkeypatch):
    files = {"a.wav": encode(speech()), "b.m4a": encode(speech(pause=1), kind="m4a"), "c.wav": b""}
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    monkeypatch.chdir(tmp_path)
    options = {"language": "en", "person": "P1", "timeline": True, "prevalence": 0.1}
    uploads = [("file", each) for each in files.items()]
    for route, screen in (
        ("/v1", voicescreen.screen_audio),
        ("/v1/models/reading", voicescreen.load("reading").screen_audio),
    ):
        served = client.post(f"{route}/screen/audio", files=uploads, params=options).json()
        assert screen(*files, **options).model_dump(mode="json") == served
    assert voicescreen.screen_audio(files["a.wav"]).recordings[0].no_call_reason == "language"
    with pytest.raises(voicescreen.InputError, match=r"c\.wav"):
        voicescreen.screen_audio("c.wav")
