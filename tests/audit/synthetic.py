"""Cohorts whose leak, or lack of one, is known by construction."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from tests.servers import run_train

FEATURES = [f"m{letter}" for letter in "abcdef"]


def cohort(*, fingerprint, numeric=False, subjects=32, rows=6, signal=0.8, seed=0):
    """The first feature carries `signal`; each subject shifts all of them by `fingerprint`."""
    random = np.random.default_rng(seed)
    who = np.repeat(np.arange(subjects), rows)
    visit = np.tile(np.arange(rows), subjects)
    label = random.normal(size=subjects)[who] + 0.1 * visit if numeric else who % 2
    values = random.normal(size=(len(who), len(FEATURES)))
    values += fingerprint * random.normal(size=(subjects, len(FEATURES)))[who]
    values[:, 0] += signal * label
    columns = {"who": [f"person-{code}x" for code in who], "label": label, "visit": visit}
    return pl.DataFrame(columns | dict(zip(FEATURES, values.T, strict=True)))


@dataclass
class Run:
    exit_code: int
    output: str
    folder: Path

    def text(self, name):
        assert self.exit_code == 0, self.output
        return (self.folder / name).read_text(encoding="utf-8")

    @property
    def results(self):
        return json.loads(self.text("audit.json"))


def run_command(table, out, *options):
    result = run_train("audit", table, "--out", out, *options)
    return Run(result.returncode, result.stdout + result.stderr, out)


def run_quickly(frame, folder, *options):
    frame.write_csv(folder / "cohort.csv")
    usual = ["--speaker", "who", "--label", "label", "--quick", "--repeats", "1", "--jobs", "1"]
    return run_command(folder / "cohort.csv", folder / "report", *usual, *options)
