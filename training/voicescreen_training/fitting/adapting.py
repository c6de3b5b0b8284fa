"""Moving a finished model to a site. Like the fitting procedure, it sees training rows only."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize

from voicescreen.common.arrays import Floats, logit, sigmoid
from voicescreen.model_file import ModelFile
from voicescreen_training.cohort.offsets import Reference
from voicescreen_training.fitting.penalties import log_loss
from voicescreen_training.fitting.procedure import Recipe
from voicescreen_training.fitting.retakes import retake_spread
from voicescreen_training.fitting.sample import Sample
from voicescreen_training.fitting.threshold import choose_threshold
from voicescreen_training.statistics.speakers import equal_weights


@dataclass(frozen=True)
class Adapted:
    """The new log-odds are `level` + `slope` × the parent's, on measures less their offsets."""

    parent: ModelFile
    reference: Reference
    offsets: Floats
    level: float
    slope: float
    threshold: float
    retake_spread: float | None

    def standardised(self, values: Floats) -> Floats:
        return _standardised(self.parent, self.reference.moved_back(values, self.offsets))

    def log_odds(self, values: Floats) -> Floats:
        return self.level + self.slope * _log_odds(self.parent, self.standardised(values))


def adapt_procedure(parent: ModelFile, site: Sample, recipe: Recipe) -> Adapted:
    reference = Reference.of(parent, site.labels, site.speakers)
    assert reference, "the checks have made sure of it"
    offsets = reference.offsets(site.values)
    before = _log_odds(parent, _standardised(parent, reference.moved_back(site.values, offsets)))
    if not site.labels.any():
        # The volunteers now score as the training speakers do, whom the fit has learnt by heart.
        # New healthy people score higher than that, and the risk is scaled for new people.
        assert parent.healthy_log_odds is not None
        level = parent.healthy_log_odds - site.healthy_mean(before)
        threshold = choose_threshold(level + before, site.speakers, 1 - recipe.specificity)
        return Adapted(parent, reference, offsets, level, 1, threshold, parent.retake_spread)
    level, slope = recalibrate(before, site.labels, equal_weights(site.speakers))
    log_odds, ill, takes = level + slope * before, site.labels == 1, site.distinct_takes
    inherited = parent.retake_spread and parent.retake_spread * slope
    return Adapted(
        parent,
        reference,
        offsets,
        level,
        slope,
        choose_threshold(log_odds[ill], site.speakers[ill], recipe.sensitivity),
        retake_spread(log_odds[takes, None], site.speakers[takes]) or inherited,
    )


def recalibrate(log_odds: Floats, labels: Floats, weights: Floats) -> tuple[float, float]:
    """A level and a slope for these log-odds. `weights` add up to the number of speakers.

    The slope's logarithm has a standard normal prior. So it stays finite where the classes do not
    overlap, and a few speakers cannot turn the model upside down.
    """
    centre = np.average(log_odds, weights=weights)
    centred = log_odds - centre

    def loss_and_gradient(position: Floats) -> tuple[float, list[float]]:
        middle, log_slope = position
        scaled = np.exp(log_slope) * centred
        errors = weights * (sigmoid(middle + scaled) - labels)
        loss = weights @ log_loss(middle + scaled, labels) + log_slope**2 / 2
        return loss, [errors.sum(), errors @ scaled + log_slope]

    start = [logit(np.average(labels, weights=weights)), 0]
    best = minimize(loss_and_gradient, start, jac=True, bounds=[(None, None), (-7, 7)], tol=1e-12)
    slope = float(np.exp(best.x[1]))
    return best.x[0] - slope * centre, slope


def _standardised(spec: ModelFile, clipped: Floats) -> Floats:
    means, stds = np.array([(feature.mean, feature.std) for feature in spec.features]).T
    return np.asarray((clipped - means) / stds)


def _log_odds(spec: ModelFile, standardised: Floats) -> Floats:
    return standardised @ [feature.coefficient for feature in spec.features] + spec.intercept
