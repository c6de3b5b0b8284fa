"""One whole fit: predictions for unseen speakers, their evidence, and the final model."""

from dataclasses import dataclass

import numpy as np
from threadpoolctl import threadpool_limits

from voicescreen.audio.tasks import task_of
from voicescreen.common.text import listed
from voicescreen.evidence import Evidence
from voicescreen_training.cohort import Cohort
from voicescreen_training.cohort.covariates import covariates_of, levels_of
from voicescreen_training.evidence.covariates import confounder_warnings
from voicescreen_training.evidence.summary import site_evidence, summarise
from voicescreen_training.fitting.chance import chance_p
from voicescreen_training.fitting.checks import check_cohort, check_sites
from voicescreen_training.fitting.export import export_model
from voicescreen_training.fitting.folds import Fold, cross_validate
from voicescreen_training.fitting.procedure import Fitted, Recipe, fit_procedure
from voicescreen_training.fitting.sample import Sample
from voicescreen_training.fitting.selection import drop_collinear, reverses_between_sites
from voicescreen_training.statistics.predictions import Predictions
from voicescreen_training.trial import Trial, judge_covariates


@dataclass(frozen=True)
class Training(Trial):
    recipe: Recipe
    fitted: Fitted
    folds: list[Fold]

    @property
    def warnings(self) -> list[str]:
        """What may be fooling these results."""
        found = list(confounder_warnings(self.spec.evidence.covariates))
        task = task_of(self.spec.extractor)
        used = [feature.name for feature in self.spec.features]
        if task and (others := [name for name in used if name not in task.candidates]):
            found.append(
                f"The model uses measures that are no candidates for {task.holds}: "
                f"{listed(others)}. They may follow the equipment or the person's circumstances, "
                "and not the disease. Validate it at another site before you trust it."
            )
        return found

    @property
    def left_out(self) -> dict[str, list[str]]:
        """Every column that the model does not use, under its reason."""
        sample, reasons = Sample.of(self.cohort), dict(self.cohort.left_out)
        distinct, reverses = drop_collinear(sample.values), reverses_between_sites(sample)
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
    credit: str | None = None,
    caveat: str | None = None,
    jobs: int = -1,
) -> Training:
    check_cohort(cohort, recipe)
    # One thread, so that sums, and so the model file, do not depend on the number of cores.
    with threadpool_limits(1):
        folds, evidence = evaluate(cohort, recipe, jobs)
        fitted = fit_procedure(Sample.of(cohort), recipe)
        spec = export_model(cohort, fitted, recipe, evidence, credit, caveat)
    held_out = Predictions.joined([fold.recordings for fold in folds])
    rows = np.concatenate([fold.held_out for fold in folds])
    return Training(cohort, spec, held_out, rows, recipe, fitted, folds)


def evaluate(cohort: Cohort, recipe: Recipe, jobs: int = -1) -> tuple[list[Fold], Evidence]:
    """Nested cross-validation by speaker and, where asked, by site."""
    sample = Sample.of(cohort)
    sites = levels_of(cohort.covariates[cohort.site])[0] if cohort.site else []
    if sites:
        check_sites(sample, sites, recipe)
    folds, site_folds = cross_validate(sample, recipe, len(sites), jobs)

    recordings = Predictions.joined([fold.recordings for fold in folds])
    within_sites = [
        each for each in covariates_of(cohort) if each.varies and each.name != cohort.site
    ]
    by_site = [
        site_evidence(
            site, [cohort.features[place] for place in fold.columns], fold.recordings, within_sites
        )
        for site, fold in zip(sites, site_folds, strict=True)
    ]
    evidence = summarise(recordings, judge_covariates(cohort, recordings, recipe), by_site)
    return folds, evidence.model_copy(update={"chance_p": round(chance_p(sample, recipe), 6)})
