"""Everything in a model's folder."""

import io

import joblib
from sklearn.pipeline import Pipeline

from voicescreen.model_file import FILE_NAME
from voicescreen.results import DEFAULT_PREVALENCE
from voicescreen.scoring.library import build_pipeline
from voicescreen_training.adaptation import SiteModel
from voicescreen_training.reports.card import Files, build_adapted_card, build_card
from voicescreen_training.reports.paper import paper_files
from voicescreen_training.training import Training
from voicescreen_training.trial import Trial


def fitted_files(
    training: Training, name: str, notes: str | None = None, prevalence: float = DEFAULT_PREVALENCE
) -> Files:
    card = build_card(training, name, notes, prevalence)
    return _model(training, training.fitted.pipeline) | card | paper_files(training, prevalence, [])


def adapted_files(
    site: SiteModel, name: str, notes: str | None = None, prevalence: float = DEFAULT_PREVALENCE
) -> Files:
    card = build_adapted_card(site, name, notes, prevalence)
    return (
        _model(site, build_pipeline(site.spec)) | card | paper_files(site, prevalence, site.shifts)
    )


def _model(made: Trial, pipeline: Pipeline) -> Files:
    pickled = io.BytesIO()
    joblib.dump(pipeline, pickled)
    return {FILE_NAME: made.spec.to_json().encode(), "pipeline.joblib": pickled.getvalue()}
