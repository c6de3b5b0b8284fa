"""Logistic regression at every penalty that is tried, in one solve."""

import numpy as np
from scipy.optimize import minimize

from voicescreen.common.arrays import Floats, sigmoid

INVERSE_PENALTIES = (0.0001, 0.0003, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0)
"""scikit-learn's C, from a model that barely moves to one that is barely held back."""


def log_loss(log_odds: Floats, labels: Floats) -> Floats:
    return np.logaddexp(0, log_odds * (1 - 2 * labels))


def log_odds_by_penalty(known: Floats, labels: Floats, weights: Floats, unseen: Floats) -> Floats:
    """What `LogisticRegression` at each penalty would give `unseen`, shaped (penalty, row).

    A fit has thousands of these, and one call each would be mostly overhead. The penalty does not
    care about rotation, so this works along the principal axes, each scaled by its curvature.
    """
    centre = np.average(known, axis=0, weights=weights)
    _, sizes, axes = np.linalg.svd((known - centre) * np.sqrt(weights)[:, None], False)

    def design(values: Floats) -> Floats:
        return np.vstack([axes @ (values - centre).T, np.ones(len(values))])

    penalties = np.outer(1 / np.array(INVERSE_PENALTIES), [*np.ones(len(sizes)), 0])
    steps = (0.1 * np.append(sizes**2, weights.sum()) + penalties) ** -0.5
    rows = design(known)

    def loss_and_gradient(position: Floats) -> tuple[float, Floats]:
        coefficients = position.reshape(steps.shape) * steps
        log_odds, pull = coefficients @ rows, penalties * coefficients
        loss = (log_loss(log_odds, labels) @ weights).sum() + (pull * coefficients).sum() / 2
        gradient = ((sigmoid(log_odds) - labels) * weights) @ rows.T + pull
        return loss, (gradient * steps).ravel()

    best = minimize(loss_and_gradient, np.zeros(steps.size), jac=True, method="L-BFGS-B")
    return np.asarray((best.x.reshape(steps.shape) * steps) @ design(unseen))
