"""A validation's figures, and what may explain them, in plain words."""

from collections.abc import Iterator

from voicescreen.common.arrays import logit
from voicescreen.common.languages import language_name
from voicescreen.common.text import counted, listed
from voicescreen.evidence import Estimate
from voicescreen_training.evidence.covariates import confounder_warnings
from voicescreen_training.evidence.shifts import beyond_offsets
from voicescreen_training.validation.results import Measured


def _share(estimate: Estimate) -> str:
    return f"{estimate.value:.0%} (95% interval {estimate.low:.0%} to {estimate.high:.0%})"


def _originally(own: Estimate | None) -> str:
    return f" On its original cohort, that was {own.value:.0%}." if own else ""


def results(measured: Measured) -> Iterator[str]:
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
        elif own.auc and here.auc.high < own.auc.low:
            yield "It tells the two apart less well here, and adapting will not restore that."


def explanations(measured: Measured) -> Iterator[str]:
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
