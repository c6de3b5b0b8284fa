"""The simulations of docs/methods.md, on synthetic cohorts.

Usage: python -m benchmarks.simulation [PART...]
The parts are coverage, chance, intervals, verdicts and planning.
"""

import sys
from collections import Counter
from dataclasses import replace

import numpy as np
from scipy import stats

from tests.training.simulated import simulated, true_figures
from tests.training.sites import verdicts_for
from voicescreen.common.parallel import run_parallel
from voicescreen.evidence import TAIL
from voicescreen_training.cohort import Cohort
from voicescreen_training.evidence.performance import auc_within
from voicescreen_training.fitting.chance import chance_p
from voicescreen_training.fitting.procedure import Recipe, fit_procedure
from voicescreen_training.fitting.sample import Sample
from voicescreen_training.statistics.auc import auc
from voicescreen_training.statistics.power import POWER, speakers_for_share
from voicescreen_training.statistics.predictions import Predictions
from voicescreen_training.training import evaluate

COHORTS = 200
KINDS = {"equal takes": (False, True), "unequal takes": (True, True), "no signal": (None, False)}


def drawn(size, kind, number, people=None):
    """Without signal, every second cohort has unequal takes."""
    unequal, has_signal = KINDS[kind]
    seed = [*size, unequal := number % 2 if unequal is None else unequal, has_signal, number]
    strength = np.random.default_rng(seed).uniform(0.6, 1.3) * has_signal
    design = {"unequal": unequal, "strength": strength, "seed": [*seed, 2 if people else 1]}
    return simulated(*(people or size), **design)


def _one_fit(size, kind, number):
    """The true sensitivity, and whether each interval covers."""
    cohort, recipe = drawn(size, kind, number), Recipe(seed=number)
    _, evidence = evaluate(cohort, recipe, jobs=1)
    fitted = fit_procedure(Sample.of(cohort), recipe)
    truth = true_figures(fitted, drawn(size, kind, number, (10_000, 10_000)))
    stated = {key: getattr(getattr(evidence, key[0]), key[1]) for key in truth}
    covers = [stated[key].low <= true <= stated[key].high for key, true in truth.items()]
    return truth["recording", "sensitivity"], *covers


def coverage():
    for size in ((24, 8), (40, 40), (188, 64)):
        for kind in KINDS:
            jobs = [(size, kind, n) for n in range(COHORTS)]
            found = np.array(run_parallel(_one_fit, jobs, kind))
            true, *covered = found.mean(axis=0)
            short, shares = np.mean(found[:, 0] < 0.9), (f"{share:.1%}" for share in covered)
            print(size, kind, f"{true:.3f}", f"{short:.0%}", *shares, sep=" | ", flush=True)


def _passes(size, kind, number, keep, sites):
    cohort = drawn(size, kind, number) if kind in KINDS else simulated(*size, seed=[3, number])
    sample = Sample.of(cohort)
    return chance_p(replace(sample, sites=sample.speakers % sites), Recipe(keep=keep)) <= TAIL


def chance():
    for size, kind, *how in (
        *((size, kind, None, 1) for size in ((24, 8), (22, 21)) for kind in KINDS),
        ((24, 8), "the whole signal", None, 1),
        ((24, 8), "no signal", 2, 1),
        ((40, 40), "no signal", None, 2),
    ):
        passed = run_parallel(_passes, [(size, kind, n, *how) for n in range(1000)], kind)
        print(size, kind, "keep, sites", how, f"{np.mean(passed):.1%}", sep=" | ", flush=True)


# Patients, healthy speakers, each measure's effect, and the shape of the noise.
FRESH = {
    "16 + 16, 2 measures, weak": (16, 16, [0.5, 0.3], stats.norm()),
    "30 + 12, 40 measures, heavy tails": (30, 12, [0.8] * 3 + [0] * 37, stats.t(3)),
    "60 + 30, 10 measures, skewed": (60, 30, [0.3] * 5 + [0] * 5, stats.expon()),
    "20 + 40, 5 measures, no signal": (20, 40, [0] * 5, stats.norm()),
}


def _fresh(patients, healthy, effects, noise, seed):
    random, ill = np.random.default_rng(seed), 1.0 * (np.arange(patients + healthy) < patients)
    speakers = np.repeat(np.arange(len(ill)), 2)
    voices = noise.rvs((len(ill), len(effects)), random) + np.outer(ill, effects)
    values = voices[speakers] + random.normal(0, 0.5, (len(speakers), len(effects)))
    return Cohort([*map(str, range(len(effects)))], values, speakers, ill[speakers], "ill")


def _covers(design, number):
    """Ours, Newcombe's as published, and Nadeau and Bengio's corrected t."""
    cohort, recipe = _fresh(*design, [1, number]), Recipe(seed=number, repeats=3)
    folds, evidence = evaluate(cohort, recipe, jobs=1)
    fitted = fit_procedure(Sample.of(cohort), recipe)
    true = true_figures(fitted, _fresh(2000, 2000, *design[2:], [2, number]))["speaker", "auc"]
    scored = Predictions.joined([fold.recordings for fold in folds]).per_speaker()
    plain = auc_within(replace(scored, ranked_by_peers=scored.folds < 0), scored.folds)
    aucs = np.ravel([auc(each.log_odds, each.labels) for each in scored.split(scored.folds)])
    error = aucs.std(ddof=1) * np.sqrt(1 / len(aucs) + 1 / (recipe.folds - 1))
    corrected = abs(aucs.mean() - true) <= stats.t.isf(TAIL, len(aucs) - 1) * error
    return *(each.low <= true <= each.high for each in (evidence.speaker.auc, plain)), corrected


def intervals():
    for name, design in FRESH.items():
        found = run_parallel(_covers, [(design, n) for n in range(COHORTS // 2)], name)
        print(name, *(f"{share:.0%}" for share in np.mean(found, axis=0)), sep=" | ", flush=True)


def verdicts():
    for size in ((24, 8), (22, 21)):
        found = run_parallel(verdicts_for, [(size, n) for n in range(COHORTS // 2)], "Validating")
        for case in sorted({case for each in found for case in each}):
            counts = Counter(each[case] for each in found if case in each)
            print(size, case, dict(counts), sep=" | ", flush=True)


def planning():
    for name, least, truths in (
        ("Patients", 0.8, (0.88, 0.9, 0.92, 0.95)),
        ("Healthy", 0.4, (0.5, 0.55, 0.6, 0.7)),
    ):
        print(name, {true: speakers_for_share(true, least, POWER**0.5) for true in truths})


PARTS = {part.__name__: part for part in (coverage, chance, intervals, verdicts, planning)}

if __name__ == "__main__":
    if not set(sys.argv[1:]) <= set(PARTS):
        sys.exit(__doc__)
    for chosen in sys.argv[1:] or PARTS:
        PARTS[chosen]()
