"""What adapting gives back at a site whose every measure is shifted by one standard deviation.

Usage: python -m benchmarks.adapting
"""

import os
from dataclasses import replace
from pathlib import Path

import numpy as np

from tests.training.simulated import simulated
from tests.training.sites import adapted, fitted, of_speakers, rates, site, toward_disease
from voicescreen.common.parallel import run_parallel
from voicescreen_training.cohort import Columns, read_cohort
from voicescreen_training.statistics.splits import speaker_folds

DRAWS, VOLUNTEERS = 100, 20


def synthetic_draw(draw: int) -> list[np.ndarray]:
    """A new parent each time, so that the luck of its own cohort counts too."""
    parent = fitted(simulated(40, 40, seed=1000 + draw))
    offsets = toward_disease(parent) * (-1) ** draw
    model = adapted(parent, site(0, VOLUNTEERS, offsets, seed=2000 + draw))
    home, away = (site(2000, 2000, each, seed=3000 + draw) for each in (0, offsets))
    return [rates(parent, home, 0.9), rates(parent, away), rates(model, away)]


def sakar_draws(table: Path, splits: int = DRAWS // 4) -> list[list[np.ndarray]]:
    """Half the speakers fit the parent, and the rest are the site. Each split has four draws."""
    whole = read_cohort(table, Columns("id", "class"))
    found, random = [], np.random.default_rng(0)
    for _, rows in speaker_folds(whole.speakers, whole.target, 2, splits, seed=0)[::2]:
        others = np.unique(whole.speakers[rows])
        parent = fitted(of_speakers(whole, np.setdiff1d(whole.speakers, others)))
        columns = [*map(whole.features.index, parent.features)]
        used = replace(whole, features=parent.features, values=whole.values[:, columns], sha256="")
        for draw in range(4):
            moved = replace(used, values=used.values + toward_disease(parent) * (-1) ** draw)
            volunteers = random.choice(others[whole.speaker_labels[others] == 0], VOLUNTEERS, False)
            model = adapted(parent, of_speakers(moved, volunteers))
            home, away = (
                of_speakers(each, np.setdiff1d(others, volunteers)) for each in (used, moved)
            )
            found.append([rates(parent, home, 0.9), rates(parent, away), rates(model, away)])
    return found


def report(title: str, draws: list[list[np.ndarray]]) -> None:
    found = np.array(draws)
    for name, part in (
        ("unshifted, at specificity 0.9", found[:, 0]),
        ("shifted up", found[::2, 1]),
        ("shifted down", found[1::2, 1]),
        ("adapted", found[:, 2]),
    ):
        (sensitivity, specificity), lowest = part.mean(axis=0), np.quantile(part[:, 0], 0.05)
        print(f"{title}, {name}: {sensitivity:.3f} / {specificity:.3f}; 5th centile {lowest:.3f}")


if __name__ == "__main__":
    report("Synthetic", run_parallel(synthetic_draw, [(n,) for n in range(DRAWS)], "Adapting"))
    report(
        "Sakar",
        sakar_draws(Path(os.environ["VOICESCREEN_DATA"], "sakar2018/pd_speech_features.csv")),
    )
