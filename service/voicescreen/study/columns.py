"""The columns of a result table, and what each means."""

import re
from collections.abc import Collection

from voicescreen.results import SpeakerResult

_DESCRIBED = {n: e for n, e in SpeakerResult.model_fields.items() if not n.endswith("_interval")}

MEANINGS = {
    "row": "The recording's row in your file.",
    "id": "The recording's id, or its file's name.",
    "speaker": "Who spoke.",
    "file": "The table that the row came from.",
    "recordings": "How many of the speaker's recordings were used.",
    **{name: field.description for name, field in _DESCRIBED.items() if field.description},
    "risk_low": "The lower end of the 95% interval, had the model been fitted on other speakers.",
    "risk_high": "The upper end of that interval.",
    "retake_low": "The lower end of the range that holds 95% of this person's other takes.",
    "retake_high": "The upper end of that range.",
    "prevalence": "The share of the screened population that was taken to have the disease.",
    "population_risk": "The chance of disease with this score, at that prevalence.",
    "outside_training_range": "Measures that lay outside the training range. The nearest end of "
    "that range was scored in their place.",
    "error": "Why there is no result.",
    "near_twins": "Other ids that may be the same person.",
    "model": "The model's name and version.",
    "notice": "What the model is for, and its limits.",
    "shap_base_value": "The log-odds of an average voice in training.",
    "shap:NAME": "How far the measure moves the log-odds from there. Above 0 raises the risk.",
    "lime_intercept": "The base of LIME, a simple stand-in for the model near this recording.",
    "lime_local_prediction": "The stand-in's risk.",
    "lime_r2": "How well the stand-in fits, from 0 to 1.",
    "lime:NAME": "How much the risk changes when the measure lies in the same band as this one.",
}

_OF_A_MEASURE = re.compile(r"(shap|lime):.+")


def is_ours(name: str) -> bool:
    return name in MEANINGS or bool(_OF_A_MEASURE.fullmatch(name))


def apart_from_ours(name: str) -> str:
    """A user's column may be called `risk` too, or by what polars takes for a pattern."""
    return f"input:{name}" if is_ours(name) or name.startswith(("input:", "^", "*")) else name


def is_speaker_results(header: list[str], own: Collection[str]) -> bool:
    """Whether we wrote these columns, with the user's `own` carried over and none added since."""
    return (
        header[:3] == ["speaker", "recordings", "rejected"]
        and {"call", "model"} <= {*header}
        and all(is_ours(name) or name in own for name in header)
    )
