"""Synthetic cohorts, for which a fitted model's true figures can be found on endless new people."""

import numpy as np
from scipy.special import expit
from sklearn.metrics import roc_auc_score

from voicescreen_training.cohort import Cohort
from voicescreen_training.statistics.speakers import equal_weights, speaker_means

# How far patients differ in each measure, in standard deviations between speakers.
EFFECTS = np.array([1.2, -0.9, 0.6, 0.3, 0, 0, 0, 0])
TAKE_NOISE = 0.6
SHARED = 0.3  # the correlation between any two measures


def simulated(patients, healthy, *, unequal=False, strength=1.0, seed=0):
    """Three takes each or, if `unequal`, one to eight."""
    random, people = np.random.default_rng(seed), patients + healthy
    ill = np.arange(people) < patients
    voices = np.sqrt(1 - SHARED) * random.normal(size=(people, len(EFFECTS)))
    voices += np.sqrt(SHARED) * random.normal(size=(people, 1)) + np.outer(ill, strength * EFFECTS)
    speakers = np.repeat(np.arange(people), random.integers(1, 9, people) if unequal else 3)
    values = voices[speakers] + random.normal(0, TAKE_NOISE, (len(speakers), len(EFFECTS)))
    names = [f"m{place}" for place in range(len(EFFECTS))]
    return Cohort(names, values, speakers, 1.0 * ill[speakers], "ill", positive="1")


def true_figures(fitted, unseen):
    """Sensitivity, specificity and AUC for each level, counted on a large new cohort."""
    by_recording = fitted.log_odds(unseen.values), unseen.target, equal_weights(unseen.speakers)
    by_speaker = [speaker_means(each, unseen.speakers) for each in by_recording[:2]]
    figures = {}
    for level, (scores, labels, weights) in {
        "recording": by_recording,
        "speaker": (*by_speaker, np.ones(len(by_speaker[0]))),
    }.items():
        referred, ill = expit(scores) >= fitted.threshold, labels == 1
        figures[level, "sensitivity"] = np.average(referred[ill], weights=weights[ill])
        figures[level, "specificity"] = np.average(~referred[~ill], weights=weights[~ill])
        figures[level, "auc"] = roc_auc_score(labels, scores, sample_weight=weights)
    return figures
