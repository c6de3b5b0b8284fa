"""Fit a model, evaluate the procedure that made it, and write its folder."""

from collections.abc import Collection
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import joblib
from threadpoolctl import threadpool_limits

from voicescreen.files import replacing
from voicescreen.model_file import FILE_NAME, ModelFile
from voicescreen_training.checks import check_cohort
from voicescreen_training.cohort import Cohort
from voicescreen_training.evaluation import Evaluation, evaluate, sample_of
from voicescreen_training.export import export_model
from voicescreen_training.procedure import Fitted, Recipe, fit_procedure
from voicescreen_training.selection import drop_collinear, reverses_between_sites


@dataclass(frozen=True)
class Training:
    cohort: Cohort
    recipe: Recipe
    fitted: Fitted
    evaluation: Evaluation
    spec: ModelFile

    @property
    def left_out(self) -> dict[str, list[str]]:
        """Every column that the model does not use, under its reason."""
        sample, reasons = sample_of(self.cohort), dict(self.cohort.left_out)
        distinct = drop_collinear(sample.values)
        reverses = reverses_between_sites(
            sample.values, sample.labels, sample.speakers, sample.sites
        )
        for column, name in enumerate(self.cohort.features):
            if column not in distinct:
                reasons[name] = "it nearly repeats another measure"
            elif column not in self.fitted.columns:
                reasons[name] = (
                    "its direction reverses between sites"
                    if reverses[column]
                    else f"it is not among the {self.recipe.keep} strongest"
                )
        grouped: dict[str, list[str]] = {}
        for name, reason in reasons.items():
            grouped.setdefault(reason, []).append(name)
        return grouped


def train(
    cohort: Cohort,
    recipe: Recipe,
    *,
    allowed: Collection[str] = (),
    credit: str | None = None,
    caveat: str | None = None,
    jobs: int = -1,
) -> Training:
    check_cohort(cohort, recipe, allowed)
    # One thread, so that sums, and so the model file, do not depend on the number of cores.
    with threadpool_limits(1):
        evaluation = evaluate(cohort, recipe, jobs)
        fitted = fit_procedure(sample_of(cohort), recipe)
        spec = export_model(cohort, fitted, recipe, evaluation.evidence, credit, caveat)
    return Training(cohort, recipe, fitted, evaluation, spec)


def write_folder(training: Training, card: dict[str, bytes], folder: Path) -> None:
    """Replace no file until all are written, so that a card never describes another model."""
    with ExitStack() as drafts:
        for name, content in {FILE_NAME: training.spec.to_json().encode(), **card}.items():
            drafts.enter_context(replacing(folder / name)).write_bytes(content)
        draft = drafts.enter_context(replacing(folder / "pipeline.joblib"))
        joblib.dump(training.fitted.pipeline, draft)
