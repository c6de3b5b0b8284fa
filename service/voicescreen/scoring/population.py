"""What a model's calls mean where the disease is as common as a given prevalence."""

from typing import Any

from voicescreen.evidence import Estimate
from voicescreen.results import Thousand


def never_certain(share: float, speakers: int) -> float:
    """By Laplace's rule, no error among n people still leaves one in n + 2 to be expected."""
    return min(max(share, 1 / (speakers + 2)), 1 - 1 / (speakers + 2))


def predictive_values(
    sensitivity: float, specificity: float, prevalence: float
) -> tuple[float, float]:
    """PPV and NPV. A call that is never made tells nothing, so it leaves the prevalence as is."""
    found, cleared = sensitivity * prevalence, specificity * (1 - prevalence)
    referrals = found + (1 - specificity) * (1 - prevalence)
    clearances = cleared + (1 - sensitivity) * prevalence
    return (
        found / referrals if referrals else prevalence,
        cleared / clearances if clearances else 1 - prevalence,
    )


def thousand_people(sensitivity: float, specificity: float, prevalence: float) -> Thousand:
    ill = round(1000 * prevalence)
    found, cleared = round(ill * sensitivity), round((1000 - ill) * specificity)
    return Thousand(
        found=found, missed=ill - found, false_alarms=1000 - ill - cleared, cleared=cleared
    )


def meaning_of_calls(
    found: Estimate, cleared: Estimate, patients: int, healthy: int, prevalence: float
) -> dict[str, Any]:
    """The fields of `Population` that belong to the model, and to no one recording."""
    shares = (
        never_certain(round(found.value, 4), patients),
        never_certain(round(cleared.value, 4), healthy),
    )
    ppv, npv = predictive_values(*shares, prevalence)
    ppvs, npvs = zip(
        predictive_values(found.low, cleared.low, prevalence),
        predictive_values(found.high, cleared.high, prevalence),
        strict=True,
    )
    people = dict(thousand_people(*shares, prevalence))
    return {"ppv": ppv, "npv": npv, "ppv_interval": ppvs, "npv_interval": npvs, "thousand": people}
