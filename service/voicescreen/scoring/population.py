"""What a model's calls mean where the disease is as common as a given prevalence."""

from functools import lru_cache

from voicescreen.results import Thousand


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


@lru_cache(maxsize=256)
def meaning_of_calls(
    sensitivity: float, specificity: float, prevalence: float
) -> tuple[float, float, dict[str, int]]:
    """PPV, NPV and the 1,000 people. They belong to the model, and to no one recording."""
    people = dict(thousand_people(sensitivity, specificity, prevalence))
    return *predictive_values(sensitivity, specificity, prevalence), people
