"""The drift signal tells a shifted site from another share of patients, and from luck."""

import re

import numpy as np
import polars as pl
import pytest

from tests.synthetic import oxford_like
from tests.training.simulated import simulated
from tests.training.sites import fitted, of_speakers, site
from voicescreen.results import Options
from voicescreen.scoring.drift import drift
from voicescreen_training.cohort import Columns, read_cohort


def drifted(model, values):
    clipped = model.score(values, Options(explain="none")).clipped
    return np.flatnonzero(drift(model.spec, clipped.mean(axis=0), len(values))[1]).tolist()


@pytest.mark.parametrize("patients", [0, 25, 50])
def test_one_shifted_measure_is_found_whatever_the_share_of_patients(patients):
    model = fitted(simulated(60, 60))
    offsets = np.eye(8)[5] * 1.5 * model.spec.features[5].std
    for shift, expected in ((0, []), (offsets, [5])):
        found = [
            drifted(model, site(patients, 50 - patients, shift, seed=n).values)
            for n in range(1, 21)
        ]
        assert found.count(expected) >= 19


def test_a_wide_model_raises_no_alarm_on_new_speakers_of_its_own_cohort(cohorts):
    whole = read_cohort(cohorts / "sakar2018/pd_speech_features.csv", Columns("id", "class"))
    model = fitted(of_speakers(whole, np.arange(50, 252)))
    new = of_speakers(whole, np.arange(50)).values[:, [*map(whole.features.index, model.features)]]
    assert len(drifted(model, new)) < len(model.features) / 100
    assert len(drifted(model, new - new.std(axis=0))) > len(model.features) / 4


def test_the_metrics_follow_the_latest_recordings(client, model):
    def after(frame):
        client.get("/metrics")
        client.post("/v1/screen/batch?explain=none", content=frame.write_csv())
        text = client.get("/metrics").text
        return float(re.search(r'drifted_measures\{model="oxford",.*\} (.*)', text)[1]), text

    middle = {each.name: each.mean for each in model.spec.features}
    usual = oxford_like(3000).select(
        pl.col(name) - pl.col(name).mean() + middle[name] for name in ("HNR", "DFA")
    )
    usual = usual.with_columns(
        **{k: pl.lit(v) for k, v in middle.items() if k not in usual.columns}
    )
    count, text = after(usual.with_columns(pl.col("DFA") + 0.08))
    assert count == 1
    assert float(re.search(r'shift\{feature="DFA",model="oxford",.*\} (.*)', text)[1]) > 0.6
    assert after(usual)[0] == 0
