"""The drift signal tells a shifted site from another share of patients, and from luck."""

import re

import numpy as np
import polars as pl
import pytest

from tests.synthetic import oxford_like
from tests.training.simulated import simulated
from tests.training.sites import drifted, fitted, site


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
