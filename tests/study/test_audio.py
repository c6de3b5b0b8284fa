"""From audio files to explained calls, and to a clinic's own audio model."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import parselmouth
import polars as pl
import pytest
from parselmouth.praat import call

import voicescreen
from tests.audio.alterations import as_opus
from tests.audio.synthetic import encode, speech, vowel
from tests.servers import run, run_apart, run_train, serving
from tests.synthetic import cohort
from voicescreen.audio import TASKS, hear
from voicescreen.results import AudioStudy

EXTRACTOR = "voicescreen-vowel/1"
SILENCE = encode(np.zeros(32_000))


@pytest.fixture(scope="module")
def takes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("takes")
    (folder / "take1.m4a").write_bytes(encode(vowel(seed=1), kind="m4a"))
    (folder / "take2.wav").write_bytes(encode(vowel(seed=2, tremor=30), kind="webm"))
    (folder / "quiet.wav").write_bytes(SILENCE)
    return folder


@pytest.fixture(scope="module")
def both(tmp_path_factory):
    folder = tmp_path_factory.mktemp("both")
    (folder / "lively.m4a").write_bytes(encode(speech(pause=0.3, pitch_range=5), kind="m4a"))
    (folder / "flat.ogg").write_bytes(encode(speech(pause=1.3, pitch_range=1.5), kind="ogg"))
    (folder / "aaah.wav").write_bytes(encode(vowel()))
    return folder


def upload(client, folder, *names, route="/v1/screen/audio"):
    return client.post(route, files=[("file", (n, (folder / n).read_bytes())) for n in names])


def test_http_and_the_command_give_measures_and_explained_calls(client, takes):
    names = ("take1.m4a", "quiet.wav", "take2.wav")
    response = upload(client, takes, *names)
    study = AudioStudy.model_validate(response.json())
    assert [each.id for each in study.recordings] == ["take1.m4a", "take2.wav"]
    assert [(each.id, each.row) for each in study.errors] == [("quiet.wav", 2)]
    assert [(each.recordings, each.rejected) for each in study.speakers] == [(2, 1)]
    for each in study.recordings:
        assert list(each.measures) == [measure.name for measure in TASKS["vowel"].measures]
        assert voicescreen.load("vowel").screen(each.measures).shap == each.shap
        assert (each.call, each.model.name) == ("inconclusive", "vowel")
        assert "read a text aloud" in each.summary
    result = run("voicescreen", "screen", *names, "--person", "speaker", "--json", cwd=takes)
    assert (result.returncode, json.loads(result.stdout)) == (3, response.json())
    assert "█" in run("voicescreen", "screen", *names, "--person", "P1", cwd=takes).stdout


def test_a_reading_is_heard_and_gets_an_explained_call_from_its_own_model(client, both):
    route = "/v1/screen/audio?language=it&person=P1&timeline=true"
    response = upload(client, both, "lively.m4a", "flat.ogg", route=route)
    lively, flat = AudioStudy.model_validate(response.json()).recordings
    assert (lively.call, flat.call, flat.model.name) == ("clear", "refer", "reading")
    assert "diagnosis. This model was tested at one clinic, in Italian. Its" in flat.model.notice
    assert list(flat.measures) == [measure.name for measure in TASKS["reading"].measures]
    assert len(flat.shap.contributions) == len(flat.lime.weights) == 3
    assert (flat.speaker, len(flat.timeline.pauses), flat.quality.duration_s > 20) == (
        "P1",
        9,
        True,
    )
    assert lively.healthy_percentile < 50 < flat.healthy_percentile
    options = "--language it --person P1 --timeline --json".split()
    result = run("voicescreen", "screen", "lively.m4a", "flat.ogg", *options, cwd=both)
    assert json.loads(result.stdout) == response.json()
    assert "reading rate" in run("voicescreen", "screen", "flat.ogg", cwd=both).stdout
    labels = f'call="refer",model="reading",version="{flat.model.version}"'
    assert f"calls_total{{{labels}}}" in client.get("/metrics").text


def test_files_are_separate_people_unless_the_user_says_whose_they_are(both, tmp_path):
    lively, flat = ((both / name).read_bytes() for name in ("lively.m4a", "flat.ogg"))
    (folder := tmp_path / "day").mkdir()
    for name, data in {"A_1.m4a": lively, "A_2.webm": as_opus(lively), "B_1.ogg": flat}.items():
        (folder / name).write_bytes(data)
    (tmp_path / "people.csv").write_text("who,language\nA,en\nB,en\n")

    def speakers(*options):
        study = json.loads(
            run("voicescreen", "screen", "day", "--json", *options, cwd=tmp_path).stdout
        )
        found = [(Path(e["speaker"]).name, e["recordings"], e["call"]) for e in study["speakers"]]
        return found, [each["code"] for each in study["errors"]]

    apart = [("A_1.m4a", 1, "clear"), ("A_2.webm", 1, "clear"), ("B_1.ogg", 1, "refer")]
    assert speakers("--language", "it") == (apart, [])
    named = [("A", 1, "clear"), ("B", 1, "refer")]
    assert speakers("--language", "it", "--names", "{speaker}_*") == (named, ["repeated"])
    english = [("A", 1, "inconclusive"), ("B", 1, "refer")]
    assert speakers("--people", "people.csv") == (english, ["repeated"])


def test_a_textgrid_opens_in_praat_and_holds_the_pauses_that_were_measured(both, tmp_path):
    run("voicescreen", "measure", both, "--task", "reading", "--textgrid", tmp_path)
    assert sorted(each.name for each in tmp_path.iterdir()) == ["flat.TextGrid", "lively.TextGrid"]
    grid = parselmouth.read(str(tmp_path / "flat.TextGrid"))
    pauses = [
        tuple(call(grid, f"Get {end} time of interval", 1, n) for end in ("start", "end"))
        for n in range(1, call(grid, "Get number of intervals", 1) + 1)
        if call(grid, "Get label of interval", 1, n) == "pause"
    ]
    assert pauses == hear((both / "flat.ogg").read_bytes()).timeline.pauses != []


def test_a_mix_of_tasks_is_refused_naming_each(client, both, tmp_path):
    response = upload(client, both, "flat.ogg", "aaah.wav")
    assert (response.status_code, response.json()["detail"][0]["type"]) == (422, "mixed_tasks")
    screened = run("voicescreen", "screen", "flat.ogg", "aaah.wav", cwd=both)
    measured = run("voicescreen", "measure", ".", "-o", tmp_path / "m.csv", cwd=both)
    assert (screened.returncode, measured.returncode, [*tmp_path.iterdir()]) == (1, 1, [])
    for message in (response.text, screened.stderr, measured.stderr):
        assert "speech in flat.ogg" in message
        assert "a held vowel in aaah.wav" in message
    assert "--task reading" in measured.stderr


def test_a_named_model_or_task_takes_only_its_own_recordings(client, both):
    study = upload(client, both, "flat.ogg", "aaah.wav", route="/v1/models/vowel/screen/audio")
    assert [each["id"] for each in study.json()["recordings"]] == ["aaah.wav"]
    assert [(e["id"], e["code"]) for e in study.json()["errors"]] == [("flat.ogg", "wrong_task")]
    result = run("voicescreen", "screen", "aaah.wav", "--model", "reading", cwd=both)
    assert (result.returncode, "holds a held vowel" in result.stderr) == (1, True)
    result = run("voicescreen", "measure", both, "--task", "reading")
    assert (result.returncode, "aaah.wav" in result.stderr) == (3, True)
    assert pl.read_csv(result.stdout.encode())["extractor", "refusal"].rows() == [
        ("voicescreen-reading/2", refusal) for refusal in ("wrong_task", None, None)
    ]
    assert run("voicescreen", "measure", both, "--task", "song").returncode == 2


def test_no_usable_recording_is_a_refusal_with_advice(client, takes):
    response = upload(client, takes, "quiet.wav")
    assert response.status_code == 422
    assert response.json()["detail"][0]["msg"].startswith("quiet.wav: ")
    assert "again" in response.json()["detail"][0]["msg"]


def test_audio_never_reaches_an_oxford_model(client, takes):
    response = upload(client, takes, "take1.m4a", route="/v1/models/oxford/screen/audio")
    assert (response.status_code, "not fitted on" in response.text) == (422, True)
    result = run("voicescreen", "screen", "take1.m4a", "--model", "oxford", cwd=takes)
    assert (result.returncode, "not fitted on" in result.stderr) == (1, True)


def test_measure_takes_folders_and_manifests_and_loses_only_bad_files(takes, tmp_path):
    manifest = takes / "list.csv"
    manifest.write_text("Path;Speaker;status\ntake1.m4a;007;-1\ngone.wav;008;0\ntake2.wav;007;-1\n")
    out = tmp_path / "measures.csv"
    result = run("voicescreen", "measure", manifest, "-o", out)
    assert (result.returncode, "gone.wav" in result.stderr) == (3, True)
    table = pl.read_csv(out, infer_schema=False)
    assert table.columns[:4] == ["path", "Speaker", "status", "extractor"]
    assert table["Speaker", "status", "extractor"].rows() == [
        *(("007", "-1", EXTRACTOR), ("008", "0", EXTRACTOR), ("007", "-1", EXTRACTOR))
    ]
    assert table["refusal"].to_list() == [None, "unreadable_audio", None]
    from_folder = pl.read_csv(
        run("voicescreen", "measure", takes).stdout.encode(), infer_schema=False
    )
    assert from_folder["hnr_db"].drop_nulls().equals(table["hnr_db"].drop_nulls())
    study = json.loads(run("voicescreen", "screen", out, "--model", "vowel", "--json").stdout)
    assert [each["speaker"] for each in study["speakers"]] == ["007"]
    [error] = study["errors"]
    assert (error["speaker"], error["code"]) == ("008", "unreadable_audio")
    assert "also an input" in run("voicescreen", "measure", manifest, "-o", manifest).stderr


def test_a_clinics_audio_model_takes_the_place_of_ours_unless_its_extractor_differs(
    takes, both, tmp_path
):
    table = cohort().select("who", "ill", pitch_tremor_db="alpha", extractor=pl.lit(EXTRACTOR))
    table.write_csv(tmp_path / "own.csv")
    options = "--speaker who --label ill --repeats 1 --jobs 1 --out own".split()
    assert run_train("fit", "own.csv", *options, cwd=tmp_path).returncode == 0
    with serving("--models", tmp_path, "--audio-model", "own") as server:
        answers = [upload(server.client, both, name).json() for name in ("aaah.wav", "flat.ogg")]
        assert [each["speakers"][0]["model"]["name"] for each in answers] == ["own", "reading"]
    result = run_apart("voicescreen", "serve", "--models", tmp_path, audio_model="own,vowel")
    assert (result.returncode, "one model for each task" in result.stderr) == (1, True)

    older = voicescreen.load(tmp_path / "own").spec.model_copy(update={"extractor": "older/0"})
    (tmp_path / "own/model.json").write_text(older.to_json())
    result = run("voicescreen", "screen", takes / "take1.m4a", "--model", tmp_path / "own")
    assert (result.returncode, "takes measures from older/0" in result.stderr) == (1, True)


def test_without_the_extra_the_message_says_how_to_install_it(takes):
    script = "import sys; sys.modules['av'] = None; from voicescreen.cli import app; app()"
    command = [sys.executable, "-c", script, "screen", takes / "take1.m4a"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert (result.returncode, ".[audio]" in result.stderr) == (1, True)
