"""The drift signal tells a shifted site from the stated share of patients, and from luck."""

import re

import numpy as np
import polars as pl
import pytest

from tests.servers import serving
from tests.synthetic import oxford_like
from tests.training.simulated import simulated
from tests.training.sites import drifted, fitted, site, toward_disease


@pytest.mark.parametrize("patients", [0, 25, 50])
def test_one_shifted_measure_is_found_at_any_stated_share_of_patients(patients):
    model = fitted(simulated(60, 60))
    offsets = np.eye(8)[5] * 1.5 * model.spec.features[5].std
    for shift, expected in ((0, []), (offsets, [5])):
        found = [
            drifted(model, site(patients, 50 - patients, shift, seed=n).values, patients / 50)
            for n in range(1, 21)
        ]
        assert found.count(expected) >= 19


def after(client, frame):
    for _ in range(2):  # the first is judged with whatever came before it
        client.post("/v1/screen/batch?explain=none", content=frame.write_csv())
        text = client.get("/metrics").text
    return float(re.search(r'drifted_measures\{model="oxford",.*\} (.*)', text)[1]), text


def test_healthy_voices_that_are_moved_toward_disease_are_drift(client, model, cohorts):
    table = pl.read_csv(cohorts / "oxford/parkinsons.data").drop("name")
    healthy = pl.concat([table.filter(status=0).select(model.features)] * 3)
    steps = dict(zip(model.features, toward_disease(model), strict=True))
    moved = healthy.select((pl.col(name) + step) for name, step in steps.items())
    ends = {each.name: (each.minimum, each.maximum) for each in model.spec.features}
    moved = moved.select(pl.col(name).clip(*ends[name]) for name in ends)
    assert after(client, healthy)[0] == 0
    assert after(client, moved)[0] >= len(steps) / 4
    assert after(client, table)[0] > 0
    with serving(patient_share=0.75) as clinic:
        assert after(clinic.client, table)[0] == 0


def test_the_metrics_follow_the_latest_recordings(client, model):
    middle = {each.name: each.healthy.mean for each in model.spec.features}
    usual = oxford_like(3000).select(
        pl.col(name) - pl.col(name).mean() + middle[name] for name in ("HNR", "DFA")
    )
    usual = usual.with_columns(
        **{k: pl.lit(v) for k, v in middle.items() if k not in usual.columns}
    )
    count, text = after(client, usual.with_columns(pl.col("DFA") + 0.08))
    assert count == 1
    assert float(re.search(r'shift\{feature="DFA",model="oxford",.*\} (.*)', text)[1]) > 0.6
    assert after(client, usual)[0] == 0
