"""A second voice is refused, and without the model that hears it, a reading gets no call."""

import json
import os
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import polars as pl
import pytest

from tests.audio import real
from tests.audio.alterations import in_noise
from tests.audio.synthetic import encode, speech
from tests.servers import free_port, run, run_apart, serving
from voicescreen.audio import segmentation


def test_most_conversations_are_refused_between_people_of_one_sex_too(cohorts):
    outcomes = {
        same_sex: [
            real.outcome(real.conversation(*pair))
            for folder in ("reading", "sounds/accents")
            for pair in real.pairs(real.half(real.manifest(cohorts / folder), 1), 12, same_sex)
        ]
        for same_sex in (True, False)
    }
    refused = np.array([*outcomes.values()]) == "several_voices"
    assert refused.mean() >= 0.8
    assert refused[0].mean() >= 0.6


def test_a_talker_in_the_background_is_named_as_the_cause(cohorts):
    readers = real.half(real.manifest(cohorts / "reading"), 1)[::10]
    talker = in_noise(10, real.samples_of(real.manifest(cohorts / "sounds/accents")[1]["path"]))
    assert {real.outcome(talker(row["path"].read_bytes())) for row in readers} == {"several_voices"}


@pytest.fixture
def take(tmp_path, monkeypatch):
    """A patient-like reading, on a machine that has never had the model and has no hub."""
    (tmp_path / "take.wav").write_bytes(encode(speech(pause=1.3, pitch_range=1.5)))
    (tmp_path / "home").mkdir()
    for name in ("HF_HOME", "HF_HUB_CACHE", "XDG_CACHE_HOME", "ORT_DISABLE_TELEMETRY", "CI"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{free_port()}")
    return tmp_path / "take.wav"


def screened(take, folder=""):
    result = run_apart(
        "voicescreen", "screen", take, "--language", "it", "--json", segmentation=folder
    )
    return json.loads(result.stdout)["recordings"][0]


@pytest.fixture(scope="module")
def model_file():
    return segmentation.model_bytes(os.environ.get(segmentation.FOLDER_SETTING, ""))


@contextmanager
def hub(content, monkeypatch):
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            asked.append(self.path)
            self.send_response(200)
            self.send_header("X-Repo-Commit", self.path.split("/")[4])
            self.send_header("ETag", '"abc"')
            self.send_header("Content-Length", len(content))
            self.end_headers()

        def do_GET(self):
            self.do_HEAD()
            self.wfile.write(content)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever).start()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        try:
            yield asked
        finally:
            server.shutdown()


def test_the_model_is_fetched_by_name_once_and_nothing_else_is_kept(model_file, take, monkeypatch):
    with hub(model_file, monkeypatch) as asked:
        assert screened(take)["call"] == "refer"
    assert any(each.startswith(f"/{segmentation.REPOSITORY}/") for each in asked)
    assert screened(take)["call"] == "refer"  # with the hub gone
    assert [each.name for each in take.with_name("home").glob(".cache/*")] == ["huggingface"]


def test_a_model_with_another_hash_is_not_used(model_file, take, monkeypatch):
    changed = model_file[:-1] + bytes([model_file[-1] ^ 1])
    take.with_name("model.onnx").write_bytes(changed)
    with hub(changed, monkeypatch):
        for answer in (screened(take), screened(take, take.parent)):
            assert answer["no_call_reason"] == "voices_unchecked"
            assert "damaged, or is another model" in answer["quality"]["why_voices_unchecked"]


def test_without_the_model_a_reading_is_measured_and_gets_no_call_by_any_way(take):
    with serving(segmentation="") as server:
        study = server.client.post("/v1/screen/audio?language=it", content=take.read_bytes()).json()
    table = take.with_name("measures.csv")
    measured = run_apart(
        "voicescreen", "measure", take, "--language=it", "-o", table, segmentation=""
    )
    assert "VOICESCREEN_SEGMENTATION" in measured.stderr
    assert pl.read_csv(table)["voices"].to_list() == ["unchecked"]
    from_table = json.loads(run("voicescreen", "screen", table, "--json").stdout)
    for answer in (*study["recordings"], *study["speakers"], *from_table["recordings"]):
        assert (answer["call"], answer["no_call_reason"]) == ("inconclusive", "voices_unchecked")
        assert answer["risk"] > answer["threshold"]
        assert "VOICESCREEN_SEGMENTATION" in answer["summary"]
    assert study["recordings"][0]["measures"]["pause_length_s"] == pytest.approx(1.3, abs=0.03)
