"""The model card: `card.md` and its figures, built from measured results."""

import numpy as np

from voicescreen.audio.tasks import task_of
from voicescreen.common.card import render_card
from voicescreen.evidence import Estimate
from voicescreen.results import DEFAULT_PREVALENCE, Options, Thousand
from voicescreen.scoring.loaded_model import LoadedModel
from voicescreen.scoring.wording import limits_of
from voicescreen_training.adaptation import SiteModel
from voicescreen_training.cohort import Cohort
from voicescreen_training.evidence.performance import auc_within
from voicescreen_training.fitting import procedure
from voicescreen_training.fitting.export import REFITS
from voicescreen_training.fitting.folds import SMALL_MODELS
from voicescreen_training.fitting.selection import COLLINEAR
from voicescreen_training.reports import charts
from voicescreen_training.reports.card import plots
from voicescreen_training.reports.card.explanations import audit_explanations
from voicescreen_training.reports.figures import to_image
from voicescreen_training.reports.paper import tables, tripod
from voicescreen_training.reports.rendering import FIGURES, render
from voicescreen_training.statistics.predictions import Predictions
from voicescreen_training.statistics.speakers import equal_weights
from voicescreen_training.training import Training

Files = dict[str, bytes | None]

_IMAGES = ("performance", "thousand", "beeswarm", "importance", "shifts")


def build_card(
    training: Training, name: str, notes: str | None = None, prevalence: float = DEFAULT_PREVALENCE
) -> Files:
    """The card's files by name. One that this card does not have is None."""
    explanations = audit_explanations(training)
    files = _card(
        "card.md.jinja",
        training,
        prevalence,
        name=name,
        notes=notes,
        left_out=training.left_out,
        small_models={size: _small_model_auc(training, size) for size in SMALL_MODELS},
        explanations=explanations,
        procedure=procedure,
        collinear=COLLINEAR,
        refits=REFITS,
    )
    files["beeswarm.png"] = plots.beeswarm(training, explanations)
    files["importance.png"] = plots.importance(explanations)
    return _with_page(files, name)


def _with_page(files: Files, name: str) -> Files:
    page = render_card(name, {key: content for key, content in files.items() if content})
    return files | {"card.html": page.encode()}


def build_adapted_card(site: SiteModel, name: str, notes: str | None, prevalence: float) -> Files:
    offsets = dict(zip(site.cohort.features, site.adapted.offsets, strict=True))
    files = _card(
        "adapted.md.jinja",
        site,
        prevalence,
        name=name,
        notes=notes,
        site=site,
        shifts=site.shifts,
        offsets=offsets,
    )
    return _with_page(files | {"shifts.png": to_image(charts.shifts(site.shifts))}, name)


def _card(template: str, made: Training | SiteModel, prevalence: float, **content: object) -> Files:
    spec, evidence = made.spec, made.spec.evidence
    quoted = evidence.most_external("speaker")
    scorer = LoadedModel("", spec, "")
    meanings = zip(("speakers", "recordings"), scorer.writer.meanings(prevalence), strict=False)
    thousands = {level: Thousand(**e["thousand"]) for level, e in meanings if e["thousand"]}
    files: Files = dict.fromkeys(f"{name}.png" for name in _IMAGES)
    files["card.md"] = render(
        template,
        version=spec.version(),
        spec=spec,
        evidence=evidence,
        quoted=quoted,
        cohort=made.cohort,
        people=tables.cohort_table(made.cohort, with_measures=False),
        flow=tables.flow(made.cohort),
        other_groups=tables.other_groups(made),
        recipe=made.recipe,
        borderline=_borderline_share(scorer, made.cohort),
        limits=limits_of(spec),
        warnings=made.warnings,
        no_call=not evidence.beats_chance,
        task=task_of(spec.extractor),
        thousands=thousands,
        prevalence=prevalence,
        figures=FIGURES,
        tripod=tripod,
        **content,
    )
    if made.cohort.patients:
        files["performance.png"] = to_image(charts.performance(made.held_out))
        if evidence.beats_chance:
            files["thousand.png"] = plots.thousand(thousands["recordings"], prevalence)
    return files


def _borderline_share(scorer: LoadedModel, cohort: Cohort) -> float:
    values = cohort.values[:, [*map(cohort.features.index, scorer.features)]]
    scores = scorer.score(values, Options(explain="none", language=scorer.spec.language))
    return float(np.average(scores.borderline, weights=equal_weights(cohort.speakers)))


def _small_model_auc(training: Training, size: int) -> Estimate | None:
    held_out = Predictions.joined([fold.small_models[size] for fold in training.folds])
    speakers = held_out.per_speaker()
    return auc_within(speakers, speakers.folds)
