"""The model card: `card.md` and its figures, built from a fit's measured results."""

import re

from jinja2 import Environment, PackageLoader, StrictUndefined

from voicescreen.audio.tasks import task_of
from voicescreen.results import DEFAULT_PREVALENCE
from voicescreen.scoring.wording import why_no_call
from voicescreen_training import procedure
from voicescreen_training.card import plots
from voicescreen_training.card.explanations import audit_explanations
from voicescreen_training.card.thousand import Thousand
from voicescreen_training.export import REFITS
from voicescreen_training.fit import Training
from voicescreen_training.metrics import RESAMPLES
from voicescreen_training.selection import COLLINEAR

_MARKUP = re.compile(r"[\\`*\[\]<>|&~#$!]|(?<![^\W_])_|_(?![^\W_])")


def build_card(training: Training, name: str, notes: str | None = None) -> dict[str, bytes]:
    """Return the card's files by name."""
    explanations = audit_explanations(training)
    thousand = Thousand.of(training.spec.evidence.speaker, DEFAULT_PREVALENCE)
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
        no_call=why_no_call(training.spec),
        task=task_of(training.spec.extractor),
        spec=training.spec,
        evidence=training.spec.evidence,
        cohort=training.cohort,
        recipe=training.recipe,
        left_out=training.left_out,
        small_models=training.evaluation.small_models,
        explanations=explanations,
        thousand=thousand,
        procedure=procedure,
        collinear=COLLINEAR,
        refits=REFITS,
        resamples=RESAMPLES,
    )
    files = {
        "card.md": text.encode(),
        "performance.png": plots.performance(training.evaluation),
        "beeswarm.png": plots.beeswarm(training, explanations),
        "importance.png": plots.importance(explanations),
    }
    if training.spec.evidence.beats_chance:
        files["thousand.png"] = plots.thousand(thousand)
    return files


def _as_markdown_text(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))
