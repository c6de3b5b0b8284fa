"""Whether the threshold meets its target and the intervals cover the truth, on synthetic cohorts.

Usage: python -m benchmarks.simulation [COHORTS]
"""

import sys

import numpy as np

from tests.training.simulated import simulated, true_figures
from voicescreen.common.parallel import run_parallel
from voicescreen_training.fitting.procedure import Recipe, fit_procedure
from voicescreen_training.fitting.sample import Sample
from voicescreen_training.training import evaluate

SIZES = ((24, 8), (40, 40), (188, 64))


def one_fit(size, unequal, has_signal, number):
    """The true sensitivity, whether the model makes calls, and whether each interval covers."""
    seed = [*size, unequal, has_signal, number]
    strength = np.random.default_rng(seed).uniform(0.6, 1.3) * has_signal
    design = {"unequal": unequal, "strength": strength}
    cohort, recipe = simulated(*size, **design, seed=[*seed, 1]), Recipe(seed=number)
    _, evidence = evaluate(cohort, recipe, jobs=1)
    fitted = fit_procedure(Sample.of(cohort), recipe)
    truth = true_figures(fitted, simulated(10_000, 10_000, **design, seed=[*seed, 2]))
    stated = {key: getattr(getattr(evidence, key[0]), key[1]) for key in truth}
    covers = [stated[key].low <= true <= stated[key].high for key, true in truth.items()]
    return truth["recording", "sensitivity"], evidence.beats_chance, *covers


if __name__ == "__main__":
    count = int(sys.argv[1]) if sys.argv[1:] else 200
    print(
        "| Cohorts | True sensitivity | Under 0.90 | Make calls | Coverage of sensitivity, "
        "specificity and AUC: per recording | per speaker |\n|---|---|---|---|---|---|"
    )
    kinds = {
        "equal takes": (False, True),
        "unequal takes": (True, True),
        "no signal": (None, False),
    }
    for size in SIZES:
        for kind, (unequal, has_signal) in kinds.items():
            # Without signal, every second cohort has unequal takes.
            jobs = [
                (size, n % 2 if unequal is None else unequal, has_signal, n) for n in range(count)
            ]
            found = np.array(run_parallel(one_fit, jobs, kind))
            sensitivity, calls, *covered = found.mean(axis=0)
            shares = [f"{share:.1%}" for share in covered]
            print(
                f"| {size[0]} + {size[1]}, {kind} | {sensitivity:.3f} "
                f"| {np.mean(found[:, 0] < 0.9):.0%} | {calls:.1%} "
                f"| {', '.join(shares[:3])} | {', '.join(shares[3:])} |",
                flush=True,
            )
