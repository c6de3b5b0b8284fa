"""From a validation's figures to a verdict in plain words. docs/methods.md gives the rules."""

from collections.abc import Iterator
from dataclasses import dataclass

from voicescreen.common.arrays import logit
from voicescreen.common.languages import language_name
from voicescreen.common.text import counted, listed
from voicescreen.evidence import Estimate
from voicescreen_training.evidence.covariates import confounder_warnings
from voicescreen_training.evidence.shifts import beyond_offsets
from voicescreen_training.validation.results import Measured, Outcome, Verdict

USEFUL_AUC = 0.7
SERIOUS_FALL = {"sensitivity": 0.2, "specificity": 0.25}
MATERIAL_FALL = {"sensitivity": 0.05, "specificity": 0.1}
_WHO = {"sensitivity": "patients", "specificity": "healthy speakers"}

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
    """One of the model's own figures, beside the same figure here."""

    figure: str
    level: str
    here: Estimate
    own: float

    @property
    def has_failed(self) -> bool:
        return self.here.high < self.own and self.here.value < self.own - self._material

    @property
    def is_exceeded(self) -> bool:
        return self.here.low > self.own and self.here.value > self.own + self._material

    @property
    def is_confirmed(self) -> bool:
        return self.here.low >= self.own - SERIOUS_FALL[self.figure]

    @property
    def _material(self) -> float:
        return MATERIAL_FALL[self.figure]


def judge(measured: Measured) -> Verdict:
    claims = list(_claims(measured))
    outcome, headline, advice = _decide(measured, claims)
    findings = [*_results(measured), *_doubts(outcome, claims), *_explanations(measured)]
    return Verdict(outcome=outcome, headline=headline, findings=findings, advice=advice)


def _claims(measured: Measured) -> Iterator[_Claim]:
    for figure in MATERIAL_FALL:
        for level in ("speaker", "recording"):
            own, here = (getattr(getattr(of, level), figure) for of in (measured.model, measured))
            # The target is all that was promised.
            promised = measured.model.target_sensitivity if figure == "sensitivity" else 1
            if own and here:
                yield _Claim(figure, level, here, min(own.value, promised))


def _decide(measured: Measured, claims: list[_Claim]) -> tuple[Outcome, str, str]:
    model, auc = measured.model, measured.speaker.auc
    if measured.cohort.made_the_model:
        return (
            "proves_nothing",
            "This proves nothing: the model was made from these recordings, or from some of them.",
            "Validate it on speakers that it has never heard. Its card has the fair figures.",
        )
    if auc and auc.high < USEFUL_AUC:
        adapted = "Adapting did not work: the" if model.parent else "The"
        return "does_not_work", f"{adapted} model does not work here.", _OWN_MODEL
    if auc and auc.low <= 0.5:
        headline = "The cohort is too small to tell whether the model beats chance here."
        unfit = "Do not use its calls here. " * any(each.has_failed for each in claims)
        return "too_small", headline, f"{unfit}Record more speakers, and validate again."
    # With no patient to check on, healthy speakers who score too low are a warning too.
    if any(
        each.has_failed or (each.is_exceeded and not measured.cohort.patients) for each in claims
    ):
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
        return "too_small", headline, f"Record {lacking} too, and validate again."
    if confounders := listed(
        each.name
        for each in measured.covariates
        if each.predicts_label and (each.adjusted.auc is None or each.adjusted.auc.low <= 0.5)
    ):
        headline = f"The cohort is too small to tell the disease from {confounders}."
        advice = "Record patients and healthy speakers who are alike in that, and validate again."
        return "too_small", headline, advice
    if not (model.makes_calls and model.has_met_patients):
        does = "clears anyone" if model.makes_calls else "makes calls"
        headline = f"The model beats chance here, but needs adapting before it {does}."
        return "needs_adapting", headline, _WITH_PATIENTS
    if lacking := " and ".join({_WHO[each.figure]: 0 for each in claims if not each.is_confirmed}):
        headline = "The model beats chance here, but the cohort is too small to tell if it holds."
        return "too_small", headline, f"Record more {lacking}, and validate again."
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


def _share(estimate: Estimate) -> str:
    return f"{estimate.value:.0%} (95% interval {estimate.low:.0%} to {estimate.high:.0%})"


def _originally(own: Estimate | None) -> str:
    return f" On its original cohort, that was {own.value:.0%}." if own else ""


def _results(measured: Measured) -> Iterator[str]:
    model, here, cohort = measured.model, measured.speaker, measured.cohort
    own, referred = model.speaker, "referred" if model.makes_calls else "would refer"
    cleared = "did not refer" if model.makes_calls else "would not refer"
    if model.makes_calls and model.has_met_patients:
        cleared = "cleared"
    if model.language and cohort.language != model.language:
        yield (
            f"The model makes calls only for native speakers of {language_name(model.language)}. "
            + (
                f"These read in {language_name(cohort.language)}."
                if cohort.language
                else "These figures take the speakers to be such. If they are not, give --language."
            )
        )
    if not model.makes_calls:
        yield "The model makes no calls here, so these figures say what its threshold would do."
    for who, did, found, before in (
        (counted(cohort.patients, "patient"), referred, here.sensitivity, own.sensitivity),
        (counted(cohort.healthy, "healthy speaker"), cleared, here.specificity, own.specificity),
    ):
        if found:
            yield f"Of {who}, it {did} {_share(found)}.{_originally(before)}"
    if here.auc:
        yield (
            f"It gave the patient the higher risk in {_share(here.auc)} of patient-healthy pairs. "
            f"This is the AUC, where a coin toss gives 50%.{_originally(own.auc)}"
        )
        if here.auc.high < 0.5:
            yield (
                f"That is worse than chance. Check that disease is {cohort.label} = "
                f"{cohort.positive}."
            )
        elif own.auc and USEFUL_AUC <= here.auc.high < own.auc.value:
            yield "It tells the two apart less well here, and adapting will not restore that."


def _doubts(outcome: Outcome, claims: list[_Claim]) -> Iterator[str]:
    """What stood in the way of "holds", once for each figure."""
    for figure in MATERIAL_FALL:
        own = [each for each in claims if each.figure == figure]
        if failed := [each for each in own if each.has_failed]:
            yield (
                f"Its {figure} per {failed[0].level} is clearly below the expected "
                f"{failed[0].own:.0%}."
            )
        elif outcome == "too_small" and (open_ := [each for each in own if not each.is_confirmed]):
            yield f"The true {figure} here could be as low as {open_[0].here.low:.0%}."
    if all(each.figure == "specificity" for each in claims) and any(e.is_exceeded for e in claims):
        yield (
            "Healthy speakers score lower here than expected. If patients do too, they are missed."
        )


def _explanations(measured: Measured) -> Iterator[str]:
    shifts, total = measured.shifts, len(measured.shifts)
    moved = [f"{e.measure} ({e.shift.value:+.1f})" for e in shifts if e.has_shifted and e.shift]
    if moved:
        yield (
            f"Of the model's {total} measures, {len(moved)} shifted from training. In standard "
            f"deviations: {listed(moved, 4)}."
        )
    yield from beyond_offsets(shifts, measured.cohort.patients + measured.cohort.healthy)
    yield from _calibration(measured)
    yield from confounder_warnings(measured.covariates)


def _calibration(measured: Measured) -> Iterator[str]:
    cohort, intercept = measured.cohort, measured.speaker.calibration_intercept
    if intercept is None:
        return
    share = cohort.patients / (cohort.patients + cohort.healthy)
    expected = logit(share) - logit(measured.model.prevalence)
    if not intercept.low <= expected <= intercept.high:
        yield (
            f"Its risks run too {'low' if intercept.value > expected else 'high'} here, even "
            "allowing for this cohort's share of patients."
        )
