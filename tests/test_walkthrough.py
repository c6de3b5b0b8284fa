"""The commands in docs/your-cohort.md, run as written on a made-up clinic."""

import json
import shlex

import numpy as np
import polars as pl

import voicescreen
from tests.audio.synthetic import encode, speech
from tests.servers import run, serving
from tests.test_docs import blocks
from voicescreen.audio import TASKS


def reading(is_ill, seed):
    """Everybody here pauses for longer than the shipped model expects."""
    random = np.random.default_rng(seed)
    pause, pitch_range = random.normal([1.15 + 0.3 * is_ill, 2.6 - 0.8 * is_ill], [0.15, 0.35])
    said = speech(pause=pause, pitch_range=pitch_range, seed=seed)
    return encode(said, kind="m4a", bit_rate=32_000)


def test_folders_and_a_sheet_become_a_validated_adapted_and_served_model(tmp_path):
    for person in range(36):
        folder = tmp_path / ("recordings" if person < 28 else "later") / ("HC", "PD")[person % 2]
        folder.mkdir(parents=True, exist_ok=True)
        for take in range(1 + (person < 4)):
            name = f"S{person:02}_take{take + 1}.m4a"
            (folder / name).write_bytes(reading(person % 2, 2 * person + take))
    people = [(f"S{n:02}", 60 + n * 7 % 20, "FM"[n // 2 % 2]) for n in range(36)]
    pl.DataFrame(people, ["Patient", "Age", "Sex"], orient="row").write_excel(
        tmp_path / "people.xlsx"
    )

    lines = "".join(blocks("docs/your-cohort.md", "sh")).splitlines()
    commands = {line: shlex.split(line) for line in lines}
    [serve] = [commands.pop(line) for line in lines if " serve " in line]
    for command in commands.values():
        quicker = ["--repeats", 1] if command[1] in ("fit", "audit") else []
        result = run(*command, *quicker, "--jobs", 1, cwd=tmp_path)
        assert result.returncode == 0, result.stderr

    before, after = (
        json.loads((tmp_path / name / "validation.json").read_text())
        for name in ("check", "check-later")
    )
    assert before["verdict"]["outcome"] == "needs_adapting"
    assert {"Age", "Sex"} <= {each["name"] for each in before["covariates"]}
    assert (after["model"]["parent"], after["cohort"]["recordings"]) == ("reading", 8)
    assert after["speaker"]["specificity"]["value"] > before["speaker"]["specificity"]["value"]
    assert {*voicescreen.load(tmp_path / "models/own").features} <= {*TASKS["reading"].candidates}
    options = [tmp_path / each if "/" in each else each for each in serve[2:]]
    with serving(*options) as server:
        study = server.client.post(
            "/v1/screen/audio?language=it", files={"file": reading(1, 99)}
        ).json()
        assert (study["speakers"][0]["model"]["name"], study["speakers"][0]["call"]) == (
            "clinic",
            "refer",
        )
        assert "adapted from" in server.client.get("/v1/models/clinic/card").text
        assert server.client.get("/v1/models/clinic/predictions.csv").status_code == 404
