"""The plain-language parts of an answer."""

from collections.abc import Sequence
from itertools import pairwise

from voicescreen.model_file import Feature, ModelFile
from voicescreen.scoring.inputs import Input

NOTICE = "Research screening aid, not a diagnosis."

_CALLS = {True: "Refer for follow-up", False: "Clear: no follow-up is indicated"}
_BORDERLINE = " The call is borderline: the risk's interval includes the threshold."


class Summariser:
    def __init__(self, spec: ModelFile, inputs: Sequence[Input]) -> None:
        headline = (spec.caveat or "").partition(". ")[0].rstrip(".")
        self._ending = f" {headline}; see the model's notice." if headline else ""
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
