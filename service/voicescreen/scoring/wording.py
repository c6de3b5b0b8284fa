"""The plain-language parts of an answer."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from voicescreen.audio.segmentation import HOW_TO_GET
from voicescreen.audio.tasks import TASKS, task_of
from voicescreen.common.languages import language_name
from voicescreen.common.text import listed
from voicescreen.model_file import Feature, ModelFile
from voicescreen.scoring.inputs import Input
from voicescreen.scoring.rulings import OTHER_LANGUAGE, UNCHECKED_VOICES, Ruling, rulings_of

NOTICE = "Research screening aid, not a diagnosis."

_CALLS = {True: "Refer for follow-up", False: "Clear: no follow-up is indicated"}
_BORDERLINE = {
    True: " The call is borderline. Record one more take, and screen the two together; that call "
    "then stands.",
    False: " The call is borderline, but it rests on several takes, and stands.",
}
_NOT_ENOUGH = {
    True: " The voice is less patient-like than the training average, but not enough to clear.",
    False: " The voice is more patient-like than the training average, but not enough to refer.",
}
_UNSTABLE = " No stable measure accounts for this call."
_FEW_CLEARED = 0.25

STABLE_FROM = 0.9
"""A measure is stable if it pushes the same way in this share of the refits."""


@dataclass(frozen=True)
class Limit:
    """Something that a user must know about a model."""

    headline: str
    detail: str = ""

    def __str__(self) -> str:
        return f"{self.headline} {self.detail}".strip()


def notice_of(spec: ModelFile) -> str:
    return " ".join([NOTICE, *map(str, limits_of(spec))])


def limits_of(spec: ModelFile) -> list[Limit]:
    """The gravest first."""
    gravest = _why_no_call(spec) or _clears_nobody(spec) or _clears_few(spec)
    found = gravest, _caveat(spec), _confounded(spec), _language(spec)
    return [limit for limit in found if limit]


def _confounded(spec: ModelFile) -> Limit | None:
    names = listed(each.name for each in spec.evidence.covariates if each.confounds)
    if names and spec.evidence.beats_chance and spec.has_met_patients:
        return Limit(f"This model's test could not tell the disease from {names}.")
    return None


def _caveat(spec: ModelFile) -> Limit | None:
    """It is stored as its author wrote it, and its first sentence leads."""
    return Limit(*re.split(r"(?<=\.) ", spec.caveat, maxsplit=1)) if spec.caveat else None


def _clears_nobody(spec: ModelFile) -> Limit | None:
    if spec.has_met_patients:
        return None
    return Limit(
        "This model was adapted on healthy volunteers alone, so it clears nobody.",
        "How often it refers such people is known, and how many patients it finds is not.",
    )


def _language(spec: ModelFile) -> Limit | None:
    task = task_of(spec.extractor)
    if spec.language:
        return Limit(f"This model is for native speakers of {language_name(spec.language)} alone.")
    if task and task.prompt.passages:
        return Limit(
            "This model does not say in which language it was tested.",
            "Its figures hold for that language alone.",
        )
    return None


def _clears_few(spec: ModelFile) -> Limit | None:
    most_external = spec.evidence.most_external
    cleared = min(most_external(level).specificity.value for level in ("recording", "speaker"))
    if cleared >= _FEW_CLEARED:
        return None
    return Limit(f"This model clears only {math.floor(100 * cleared)}% of healthy people.")


def _why_no_call(spec: ModelFile) -> Limit | None:
    """Why a model answers `inconclusive`, if it does."""
    evidence = spec.evidence
    if evidence.beats_chance:
        return None
    auc = evidence.most_external("speaker").auc
    where = "At sites" if evidence.held_out_sites else "On speakers"
    test = f" The test against shuffled labels gave p = {evidence.chance_p}."
    return Limit(
        "This model makes no call, because it has not shown that it beats chance.",
        f"{where} that it had never heard, its AUC was {auc.value:.2f} (95% interval "
        f"{auc.low:.2f} to {auc.high:.2f}), where a coin toss gives 0.50."
        + test
        * (evidence.chance_p is not None),
    )


def _instead(spec: ModelFile) -> str:
    first, own = next(iter(TASKS.values())), task_of(spec.extractor)
    if own and own is not first:
        return f"Instead, ask the person to {first.advice}, and screen that."
    return "Instead, use a model that has, or ask for a clinical assessment."


def _why_withheld(spec: ModelFile, place: int, ruling: Ruling) -> str | None:
    """The whole summary of a ruling that is no call: the reason, and the way on."""
    if ruling.reason == "chance":
        return (
            "Inconclusive: the risk neither refers nor clears anyone, because this model has not "
            f"shown that it beats chance. {_instead(spec)}"
        )
    if ruling.reason == "no_patients_tested":
        return (
            "Inconclusive: nothing stands out from the healthy volunteers that this model was "
            "adapted on. That does not rule the disease out, because it has not been tested on "
            "patients like them. If there is any concern, ask for a clinical assessment."
        )
    causes = []
    if spec.language and place & OTHER_LANGUAGE:
        causes.append(
            f"this model makes calls only for native speakers of {language_name(spec.language)}, "
            "and this person is not stated to be one. State their first language, as in "
            f"language={spec.language}, if they spoke it here. Another language needs its own "
            "model, and one can be adapted from this."
        )
    if place & UNCHECKED_VOICES:
        causes.append(
            "nothing checked that only one person speaks, because the segmentation model was not "
            f"at hand. {HOW_TO_GET} Then measure the recording again."
        )
    return f"Inconclusive: {' Also, '.join(causes)}" if causes else None


class Summariser:
    def __init__(
        self, spec: ModelFile, inputs: Sequence[Input], stability: Sequence[float]
    ) -> None:
        self._is_stable = [share >= STABLE_FROM for share in stability]
        self._ending = ""
        if limits := limits_of(spec):
            pointer = "; see the model's notice." if limits[1:] or limits[0].detail else "."
            self._ending = f" {limits[0].headline.rstrip('.')}{pointer}"
        self._no_call = [
            _why_withheld(spec, place, each) for place, each in enumerate(rulings_of(spec))
        ]
        self._reasons = {
            raises: [
                f"{each.label} is {'higher' if (feature.coefficient > 0) == raises else 'lower'}"
                for each, feature in zip(inputs, spec.features, strict=True)
            ]
            for raises in (True, False)
        }

    def summary(
        self,
        ruling: int,
        borderline: bool,
        is_one_take: bool,
        contributions: list[float],
        strongest: list[int],
    ) -> str:
        """Give the call, and the two stable measures that push most strongly toward it."""
        advice = _BORDERLINE[is_one_take] if borderline else ""
        if withheld := self._no_call[ruling]:
            return withheld + advice
        refer = bool(ruling)
        toward, named = 1 if refer else -1, list[str]()
        net, least, carried = toward * sum(contributions), 0.0, 0.0
        is_net_toward, whole = net >= 0, (sum(map(abs, contributions)) + net) / 2
        for place in strongest:
            if (push := toward * contributions[place]) > least and self._is_stable[place]:
                least, carried = push / 10, carried + push  # a second reason must matter
                named.append(self._reasons[refer][place])
                if len(named) == 2:
                    break
        text = f"{_CALLS[refer]}.{_UNSTABLE if is_net_toward else _NOT_ENOUGH[refer]}"
        if named:
            leads = is_net_toward and 2 * carried > whole
            why = f"{'mainly' if leads else 'partly'} because {' and '.join(named)}"
            text = f"{_CALLS[refer]}, {why} than the training average."
        return text + advice + self._ending


def conditions(feature: Feature) -> list[str]:
    """Name LIME's bins, with enough digits to tell their bounds apart."""
    digits = next(
        digits
        for digits in range(4, 18)
        if len({f"{edge:.{digits}g}" for edge in feature.quartiles}) == len(feature.quartiles)
    )
    edges = [f"{edge:.{digits}g}" for edge in feature.quartiles]
    between = [f"{low} < {feature.name} <= {high}" for low, high in pairwise(edges)]
    return [f"{feature.name} <= {edges[0]}", *between, f"{feature.name} > {edges[-1]}"]


def clipping_warning(feature: Feature, value: float | None = None) -> dict[str, str]:
    """Warn of one recording's value or, without a value, of a speaker's recordings."""
    state = "was, in at least one recording," if value is None else f"is {value:g},"
    return {
        "code": "outside_training_range",
        "feature": feature.name,
        "message": (
            f"{feature.name} {state} outside the training range of {feature.minimum:g} to "
            f"{feature.maximum:g}. The nearest end of that range was scored in its place."
        ),
    }
