"""The model card: `card.md` and its figures, built from a fit's measured results."""

import re

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined

from voicescreen.audio.tasks import task_of
from voicescreen.evidence import Estimate
from voicescreen.results import DEFAULT_PREVALENCE, Options
from voicescreen.scoring.scorer import Scorer
from voicescreen.scoring.wording import limits_of
from voicescreen_training.evidence.performance import auc_within
from voicescreen_training.fitting import procedure
from voicescreen_training.fitting.export import REFITS
from voicescreen_training.fitting.folds import SMALL_MODELS
from voicescreen_training.fitting.selection import COLLINEAR
from voicescreen_training.reports.card import plots
from voicescreen_training.reports.card.explanations import audit_explanations
from voicescreen_training.reports.card.thousand import Thousand
from voicescreen_training.reports.terminal import FIGURES
from voicescreen_training.statistics.predictions import Predictions
from voicescreen_training.statistics.speakers import equal_weights
from voicescreen_training.training import Training

_MARKUP = re.compile(r"[\\`*\[\]<>|&~#$!]|(?<![^\W_])_|_(?![^\W_])")


def build_card(training: Training, name: str, notes: str | None = None) -> dict[str, bytes]:
    """Return the card's files by name."""
    makes_calls = training.spec.evidence.beats_chance
    explanations = audit_explanations(training)
    thousand = Thousand.of(training.spec.evidence.most_external("speaker"), DEFAULT_PREVALENCE)
    templates = Environment(
        loader=PackageLoader(__name__, "."),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        finalize=lambda value: "not defined" if value is None else value,
    )
    templates.filters["text"] = _as_markdown_text
    templates.filters["percent"] = "{:.0%}".format
    text = templates.get_template("card.md.jinja").render(
        name=name,
        notes=notes,
        borderline=_borderline_share(training),
        limits=limits_of(training.spec),
        no_call=not makes_calls,
        task=task_of(training.spec.extractor),
        spec=training.spec,
        evidence=training.spec.evidence,
        cohort=training.cohort,
        recipe=training.recipe,
        left_out=training.left_out,
        small_models={size: _small_model_auc(training, size) for size in SMALL_MODELS},
        explanations=explanations,
        thousand=thousand,
        procedure=procedure,
        collinear=COLLINEAR,
        refits=REFITS,
        figures=FIGURES,
    )
    files = {
        "card.md": text.encode(),
        "performance.png": plots.performance(training),
        "beeswarm.png": plots.beeswarm(training, explanations),
        "importance.png": plots.importance(explanations),
    }
    if makes_calls:
        files["thousand.png"] = plots.thousand(thousand)
    return files


def _borderline_share(training: Training) -> float:
    values = training.cohort.values[:, training.fitted.columns]
    scores = Scorer("", training.spec, "").score(values, Options(explain="none"))
    return float(np.average(scores.borderline, weights=equal_weights(training.cohort.speakers)))


def _small_model_auc(training: Training, size: int) -> Estimate | None:
    held_out = Predictions.joined([fold.small_models[size] for fold in training.folds])
    speakers = held_out.per_speaker()
    return auc_within(speakers, speakers.folds)


def _as_markdown_text(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))
