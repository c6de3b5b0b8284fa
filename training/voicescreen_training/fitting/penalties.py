"""Logistic regression at many penalties, or under many weights, in one solve."""

import numpy as np
from scipy.optimize import minimize

from voicescreen.common.arrays import Floats, sigmoid

INVERSE_PENALTIES = (0.0001, 0.0003, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0)
"""scikit-learn's C, from a model that barely moves to one that is barely held back."""


def log_loss(log_odds: Floats, labels: Floats) -> Floats:
    return np.logaddexp(0, log_odds * (1 - 2 * labels))


def log_odds_by_penalty(known: Floats, labels: Floats, weights: Floats, unseen: Floats) -> Floats:
    """What `LogisticRegression` at each penalty would give `unseen`, shaped (penalty, row)."""
    slopes, intercepts = fit_each(known, labels, weights[None], np.array(INVERSE_PENALTIES))
    return np.asarray(slopes @ unseen.T + intercepts[:, None])


def fit_each(
    known: Floats, labels: Floats, weights: Floats, inverse_penalties: Floats, tol: float = 2.2e-9
) -> tuple[Floats, Floats]:
    """The coefficients and intercept of `LogisticRegression` for each penalty and row of weights.

    A fit has thousands of these, and one call each would be mostly overhead. The penalty does not
    care about rotation, so this works along the principal axes, each scaled by its curvature.
    The usual `tol` is L-BFGS-B's own.
    """
    usual = weights.mean(axis=0)
    centre = np.average(known, axis=0, weights=usual)
    _, sizes, axes = np.linalg.svd((known - centre) * np.sqrt(usual)[:, None], False)
    penalties = np.outer(1 / inverse_penalties, [*np.ones(len(sizes)), 0])
    steps = (0.1 * np.append(sizes**2, usual.sum()) + penalties) ** -0.5
    rows = np.vstack([axes @ (known - centre).T, np.ones(len(known))])

    def loss_and_gradient(position: Floats) -> tuple[float, Floats]:
        coefficients = position.reshape(steps.shape) * steps
        log_odds, pull = coefficients @ rows, penalties * coefficients
        loss = (log_loss(log_odds, labels) * weights).sum() + (pull * coefficients).sum() / 2
        gradient = ((sigmoid(log_odds) - labels) * weights) @ rows.T + pull
        return loss, (gradient * steps).ravel()

    start, options = np.zeros(steps.size), {"ftol": tol}
    best = minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", options=options)
    found = best.x.reshape(steps.shape) * steps
    slopes = found[:, :-1] @ axes
    return slopes, found[:, -1] - slopes @ centre
