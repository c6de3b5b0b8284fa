"""What other thresholds would do. They are fixed in advance, so none is chosen with hindsight."""

from dataclasses import replace

import numpy as np

from voicescreen.common.arrays import Flags, Floats, logit
from voicescreen_training.statistics.predictions import Predictions

OPERATING_POINTS = np.arange(1, 20) / 20


def at_threshold(held_out: Predictions, threshold: float) -> Predictions:
    return replace(held_out, thresholds=np.full(len(held_out.labels), threshold))


def net_benefit(
    found: Floats | float, false_alarms: Floats | float, prevalence: float, concern: Floats
) -> Floats:
    """Vickers and Elkin's (2006), from the shares of patients and of healthy people referred.

    `concern` is the chance of disease from which one would want a referral.
    """
    return found * prevalence - false_alarms * (1 - prevalence) * concern / (1 - concern)


def decision_curve(
    held_out: Predictions, fitted_prevalence: float, prevalence: float
) -> dict[str, Floats]:
    """Where the disease is this common, the net benefit of each way to choose whom to refer."""
    highest_odds = min(10 * prevalence / (1 - prevalence), 19)
    concern = np.linspace(0, highest_odds / (1 + highest_odds), 51)[1:]
    moved = held_out.log_odds + logit(prevalence) - logit(fitted_prevalence)
    by_risk = np.array([_referred(held_out, moved >= logit(each)) for each in concern]).T
    by_call = _referred(held_out, held_out.referred)
    return {
        "threshold_probability": concern,
        "refer_by_risk": net_benefit(by_risk[0], by_risk[1], prevalence, concern),
        "refer_by_call": net_benefit(*by_call, prevalence, concern),
        "refer_everyone": net_benefit(1, 1, prevalence, concern),
        "refer_nobody": np.zeros_like(concern),
    }


def _referred(held_out: Predictions, referred: Flags) -> tuple[float, float]:
    weights, ill = held_out.weights, held_out.labels == 1
    found, false_alarms = (
        np.average(referred[rows], weights=weights[rows]) for rows in (ill, ~ill)
    )
    return found, false_alarms
