"""From a validation's figures to a verdict in plain words. docs/methods.md gives the rules."""

from collections.abc import Iterator
from dataclasses import dataclass
from statistics import NormalDist

from voicescreen.common.text import counted, listed
from voicescreen.evidence import Estimate
from voicescreen.scoring.population import never_certain
from voicescreen_training.statistics.power import (
    MOST_SPEAKERS,
    POWER,
    speakers_for_auc,
    speakers_for_share,
)
from voicescreen_training.validation.findings import explanations, results
from voicescreen_training.validation.results import Measured, Outcome, Speakers, Verdict

_USEFUL_AUC = 0.7
_WITH_PATIENTS = (
    "Run `voicescreen-train adapt` with both patients and healthy speakers. That sets the "
    "threshold for this site, and gives figures that are measured here."
)
_OWN_MODEL = (
    "Do not use its calls here. Adapting moves the threshold, and cannot mend the ranking. Check "
    "the labels and how the recordings were made, or fit a model on this site's own speakers."
)


@dataclass(frozen=True)
class _Claim:
    """A figure here, beside its minimum and the model's own."""

    figure: str
    level: str
    here: Estimate
    least: float
    own: Estimate

    @property
    def has_failed(self) -> bool:
        return self.here.high < self.least

    @property
    def is_confirmed(self) -> bool:
        return self.here.low >= self.least


def judge(measured: Measured) -> Verdict:
    claims, needed = list(_claims(measured)), None
    outcome, headline, advice = _decide(measured, claims)
    if outcome == "too_small":
        advice += _record_more(needed := _speakers_needed(measured, claims))
    findings = [*results(measured), *_doubts(measured, claims), *explanations(measured)]
    return Verdict(
        outcome=outcome, headline=headline, findings=findings, advice=advice, speakers_needed=needed
    )


def _claims(measured: Measured) -> Iterator[_Claim]:
    for figure, least in measured.minimums:
        for level in ("speaker", "recording"):
            own, here = (getattr(getattr(of, level), figure) for of in (measured.model, measured))
            if own and here:
                yield _Claim(figure, level, here, least, own)


def _useful_auc(measured: Measured) -> float:
    """Under it, no threshold on normal scores would meet both minimums."""
    gap = sum(NormalDist().inv_cdf(least) for _, least in measured.minimums)
    return max(_USEFUL_AUC, NormalDist().cdf(gap / 2**0.5))


def _scores_too_low(measured: Measured, claims: list[_Claim]) -> bool:
    """With no patient to check on, too high a specificity is a warning too."""
    return not measured.cohort.patients and any(e.here.low > e.own.high for e in claims)


def _decide(measured: Measured, claims: list[_Claim]) -> tuple[Outcome, str, str]:
    model, auc = measured.model, measured.speaker.auc
    if measured.cohort.made_the_model:
        return (
            "proves_nothing",
            "This proves nothing: the model was made from these recordings, or from some of them.",
            "Validate it on speakers that it has never heard. Its card has the fair figures.",
        )
    if auc and auc.high < _useful_auc(measured):
        adapted = "Adapting did not work: the" if model.parent else "The"
        return "does_not_work", f"{adapted} model does not work here.", _OWN_MODEL
    if auc and auc.low <= 0.5:
        headline = "The cohort is too small to tell whether the model beats chance here."
        unfit = "Do not use its calls here. " * any(each.has_failed for each in claims)
        return "too_small", headline, unfit
    if any(each.has_failed for each in claims) or _scores_too_low(measured, claims):
        if not model.has_met_patients:
            advice = (
                "Do not use its calls here. The site differs by more than an offset, or the "
                f"volunteers were unlike these speakers. {_WITH_PATIENTS}"
            )
            return (
                "does_not_work",
                "Adapting did not work: the threshold does not fit here.",
                advice,
            )
        return (
            "needs_adapting",
            "The model needs adapting before it is used here.",
            _adapt(measured),
        )
    if not auc:
        lacking = "healthy speakers" if measured.cohort.patients else "patients"
        headline = f"Without {lacking}, the cohort is too small to tell whether the model holds."
        return "too_small", headline, ""
    if confounders := listed(each.name for each in measured.covariates if each.confounds):
        headline = f"The cohort is confounded: it cannot tell the disease from {confounders}."
        advice = "Record patients and healthy speakers who are alike in that, and validate again."
        return "confounded", headline, advice
    if not (model.makes_calls and model.has_met_patients):
        does = "clears anyone" if model.makes_calls else "makes calls"
        headline = f"The model beats chance here, but needs adapting before it {does}."
        return "needs_adapting", headline, _WITH_PATIENTS
    if not all(each.is_confirmed for each in claims):
        headline = "The model beats chance here, but the cohort is too small to tell if it holds."
        return "too_small", headline, ""
    advice = (
        "Quote the figures measured here. Validate again if the equipment or the people change."
    )
    return "holds", "The model holds here.", advice


def _adapt(measured: Measured) -> str:
    if measured.cohort.patients or not any(each.shift for each in measured.shifts):
        return _WITH_PATIENTS
    return (
        "Run `voicescreen-train adapt` on these speakers to remove the site's offsets. "
        "It then refers, but clears nobody until you adapt it with patients too."
    )


def _speakers_needed(measured: Measured, claims: list[_Claim]) -> Speakers | None:
    """If the figures here are the truth. For a kind of speaker that is absent, the model's are."""
    cohort, auc = measured.cohort, measured.speaker.auc
    needed = {"sensitivity": cohort.patients, "specificity": cohort.healthy}
    open_ = (each for each in claims if not each.has_failed)
    guesses = [(each.figure, never_certain(each.here.value, needed[each.figure])) for each in open_]
    for figure in (figure for figure, count in needed.items() if not count):
        own = getattr(measured.model.recording, figure)
        guesses.append((figure, own.value if own else measured.model.target_sensitivity))
    least = dict(measured.minimums)
    # One figure that falls short settles it. Otherwise both must pass, so each needs more power.
    if short := [(speakers_for_share(e, least[f]), f) for f, e in guesses if e < least[f]]:
        sizes = [min(short)]
    else:
        sizes = [(speakers_for_share(e, least[f], POWER**0.5), f) for f, e in guesses]
    if auc and auc.low <= 0.5:
        bound = max((0.5, _useful_auc(measured)), key=lambda each: abs(auc.value - each))
        true = never_certain(auc.value, cohort.patients + cohort.healthy)
        sizes += [(speakers_for_auc(true, bound), figure) for figure in needed]
    for size, figure in sizes:
        needed[figure] = max(needed[figure], size)
    patients, healthy = needed.values()
    is_hopeless = max(sizes, default=(0,))[0] >= MOST_SPEAKERS
    return None if is_hopeless else Speakers(patients=patients, healthy=healthy)


def _record_more(needed: Speakers | None) -> str:
    if needed is None:
        return (
            f"A figure lies so near its minimum that over {MOST_SPEAKERS:,} speakers would be "
            "needed to settle it. Adapt the model, or accept another minimum."
        )
    return (
        f"Record more speakers, and validate again. {counted(needed.patients, 'patient')} and "
        f"{counted(needed.healthy, 'healthy speaker')} in all would settle it with {POWER:.0%} "
        "power, if the figures so far are the true ones."
    )


def _doubts(measured: Measured, claims: list[_Claim]) -> Iterator[str]:
    """How each figure stands to its minimum, and to what the model quotes."""
    for figure, least in measured.minimums:
        own = [each for each in claims if each.figure == figure]
        if failed := [each for each in own if each.has_failed]:
            yield f"Its {figure} per {failed[0].level} is clearly under the minimum of {least:.0%}."
        elif open_ := [each.here.low for each in own if not each.is_confirmed]:
            yield f"Its {figure} could be as low as {min(open_):.0%}. The minimum is {least:.0%}."
        elif own:
            yield f"Its {figure} is clearly above the minimum of {least:.0%}."
        if not failed and any(each.here.high < each.own.low for each in own):
            yield f"Its {figure} is clearly lower here than the one that its answers quote."
    if _scores_too_low(measured, claims):
        yield (
            "Healthy speakers score lower here than expected. If patients do too, they are missed."
        )
