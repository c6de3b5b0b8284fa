"""Whether stated risks match what was observed (Van Calster et al., 2019).

A slope above 1 means that the risks are too timid, and one below 1 that they are too bold. An
intercept above 0 means that they are too low on the whole.
"""

import numpy as np
from scipy.optimize import brentq
from sklearn.linear_model import LogisticRegression

from voicescreen.common.arrays import Floats, sigmoid
from voicescreen.evidence import Estimate
from voicescreen_training.statistics.intervals import error_interval


def calibration_slope(log_odds: Floats, labels: Floats, weights: Floats) -> Estimate | None:
    """None where the classes do not overlap, so that no finite slope fits best, or for two people.

    `weights` add up to the number of speakers.
    """
    ill, healthy = log_odds[labels == 1], log_odds[labels == 0]
    if ill.min() >= healthy.max() or healthy.min() >= ill.max() or weights.sum() < 2.5:
        return None
    scale = log_odds.std()
    scaled = ((log_odds - log_odds.mean()) / scale)[:, None]
    model = LogisticRegression(C=np.inf, tol=1e-8, max_iter=1000).fit(scaled, labels, weights)
    information = _information(model.decision_function(scaled), weights)
    centred = scaled[:, 0] - np.average(scaled[:, 0], weights=information)
    error = (information @ centred**2) ** -0.5
    return error_interval(model.coef_[0, 0] / scale, error / scale, weights.sum() - 2)


def calibration_intercept(log_odds: Floats, labels: Floats, weights: Floats) -> Estimate:
    """The shift in log-odds that would make the mean risk equal the prevalence."""
    reach = np.abs(log_odds).max() + 30
    shift = brentq(lambda shift: weights @ (sigmoid(log_odds + shift) - labels), -reach, reach)
    error = _information(log_odds + shift, weights).sum() ** -0.5
    return error_interval(shift, error, weights.sum() - 1)


def _information(log_odds: Floats, weights: Floats) -> Floats:
    return weights * sigmoid(log_odds) * sigmoid(-log_odds)
