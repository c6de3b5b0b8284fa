"""Made-up tables. Nothing here comes from a real speaker."""

import numpy as np
import polars as pl

import voicescreen


def oxford_like(rows, seed=0, per_speaker=3):
    """Distinct valid rows with `id`, `speaker` and the 22 measures, around the two examples."""
    random = np.random.default_rng(seed)
    healthy, patient = voicescreen.load("oxford").spec.examples.values()
    mix = random.uniform(0, 1, rows)
    measures = {
        name: (healthy[name] + mix * (patient[name] - healthy[name]))
        * random.uniform(0.85, 1.15, rows)
        for name in healthy
    }
    measures["MDVP:Flo(Hz)"] = np.minimum(measures["MDVP:Flo(Hz)"], measures["MDVP:Fhi(Hz)"] - 1)
    numbers = pl.int_range(rows, eager=True)
    labels = {
        "id": numbers.cast(pl.String).str.zfill(3),
        "speaker": "s" + (numbers // per_speaker).cast(pl.String),
    }
    return pl.DataFrame(labels | measures).with_columns(pl.col(pl.Float64).round_sig_figs(6))


def cohort(patients=20, healthy=16, takes=3, effect=1.2, seed=0):
    """`alpha` and `beta` carry the disease; `gamma` and `delta` only tell speakers apart."""
    random = np.random.default_rng(seed)
    people = patients + healthy
    ill = np.arange(people) < patients
    voices = random.normal(size=(people, 4)) + np.outer(ill, [effect, -effect, 0, 0])
    values = np.repeat(voices, takes, axis=0) + random.normal(0, 0.4, (people * takes, 4)) + 10
    return pl.DataFrame(
        {
            "who": np.repeat([f"person{n:03}" for n in range(people)], takes),
            "ill": np.repeat(ill.astype(int), takes),
            **dict(zip(["alpha", "beta", "gamma", "delta"], values.T, strict=True)),
        }
    )
