"""The plain-language parts of an answer."""

from collections.abc import Sequence
from itertools import pairwise

from voicescreen.audio.tasks import TASKS, task_of
from voicescreen.model_file import Feature, ModelFile
from voicescreen.scoring.inputs import Input

NOTICE = "Research screening aid, not a diagnosis."

_CALLS = {True: "Refer for follow-up", False: "Clear: no follow-up is indicated"}
_BORDERLINE = " The call is borderline: the risk's interval includes the threshold."


def notice_of(spec: ModelFile) -> str:
    return " ".join(filter(None, [NOTICE, why_no_call(spec), spec.caveat]))


def why_no_call(spec: ModelFile) -> str | None:
    """Why a model answers `inconclusive`, if it does."""
    evidence = spec.evidence
    if evidence.beats_chance:
        return None
    auc = evidence.external_auc
    where = "At sites" if evidence.held_out_sites else "On speakers"
    return (
        "This model makes no call, because it has not shown that it beats chance. "
        f"{where} that it had never heard, its AUC was {auc.value:.2f} (95% interval "
        f"{auc.low:.2f} to {auc.high:.2f}), where a coin toss gives 0.50."
    )


def _instead(spec: ModelFile) -> str:
    first, own = next(iter(TASKS.values())), task_of(spec.extractor)
    if own and own is not first:
        return f"Instead, ask the person to {first.advice}, and screen that."
    return "Instead, use a model that has, or ask for a clinical assessment."


class Summariser:
    def __init__(self, spec: ModelFile, inputs: Sequence[Input]) -> None:
        headline, _, more = (spec.caveat or "").partition(". ")
        pointer = "; see the model's notice." if more else "."
        self._ending = f" {headline.rstrip('.')}{pointer}" if headline else ""
        self._no_call = not spec.evidence.beats_chance and (
            "Inconclusive: the risk neither refers nor clears anyone, because this model has not "
            f"shown that it beats chance. {_instead(spec)}"
        )
        self._reasons = {
            raises: [
                f"{each.label} is {'higher' if (feature.coefficient > 0) == raises else 'lower'}"
                for each, feature in zip(inputs, spec.features, strict=True)
            ]
            for raises in (True, False)
        }

    def summary(
        self, refer: bool, borderline: bool, contributions: list[float], strongest: list[int]
    ) -> str:
        """Give the call, and the two measures that moved the risk most in its net direction."""
        if self._no_call:
            return self._no_call
        raised = sum(contributions) > 0
        reasons = []
        for place in strongest:
            if contributions[place] and (contributions[place] > 0) == raised:
                reasons.append(self._reasons[raised][place])
                if len(reasons) == 2:
                    break
        why = " and ".join(reasons) + " than the training average"
        if not reasons:
            text = f"{_CALLS[refer]}. Every measure is at the training average."
        elif raised == refer:
            text = f"{_CALLS[refer]}, mainly because {why}."
        elif refer:
            text = f"{_CALLS[refer]}. The risk is lowered because {why}, but not enough to clear."
        else:
            text = f"{_CALLS[refer]}. The risk is raised because {why}, but not enough to refer."
        return text + (_BORDERLINE if borderline else "") + self._ending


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
