"""One whole fit: predictions for unseen speakers, their evidence, and the final model."""

from dataclasses import dataclass

from threadpoolctl import threadpool_limits

from voicescreen.evidence import Evidence
from voicescreen.model_file import ModelFile
from voicescreen_training.cohort import Cohort
from voicescreen_training.cohort.covariates import describe_covariate, levels_of
from voicescreen_training.evidence.covariates import covariate_evidence
from voicescreen_training.evidence.summary import site_evidence, summarise
from voicescreen_training.fitting.checks import check_cohort, check_sites
from voicescreen_training.fitting.export import export_model
from voicescreen_training.fitting.folds import Fold, cross_validate, from_covariate_alone
from voicescreen_training.fitting.procedure import Fitted, Recipe, fit_procedure
from voicescreen_training.fitting.sample import Sample
from voicescreen_training.fitting.selection import drop_collinear, reverses_between_sites
from voicescreen_training.statistics.predictions import Predictions


@dataclass(frozen=True)
class Training:
    cohort: Cohort
    recipe: Recipe
    fitted: Fitted
    folds: list[Fold]
    spec: ModelFile

    @property
    def held_out(self) -> Predictions:
        return Predictions.joined([fold.recordings for fold in self.folds])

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
    return Training(cohort, recipe, fitted, folds, spec)


def evaluate(cohort: Cohort, recipe: Recipe, jobs: int = -1) -> tuple[list[Fold], Evidence]:
    """Nested cross-validation by speaker and, where asked, by site."""
    sample = Sample.of(cohort)
    covariates = [
        describe_covariate(name, column, cohort.speakers, name == cohort.site)
        for name, column in cohort.covariates.items()
    ]
    sites = levels_of(cohort.covariates[cohort.site])[0] if cohort.site else []
    if sites:
        check_sites(sample, sites, recipe)
    folds, site_folds = cross_validate(sample, recipe, len(sites), jobs)

    recordings = Predictions.joined([fold.recordings for fold in folds])
    speakers, labels = recordings.per_speaker(), sample.speaker_labels
    by_covariate = [
        covariate_evidence(each, speakers, from_covariate_alone(each, speakers, labels))
        for each in covariates
    ]
    within_sites = [each for each in covariates if each.name != cohort.site]
    by_site = [
        site_evidence(
            site, [cohort.features[place] for place in fold.columns], fold.recordings, within_sites
        )
        for site, fold in zip(sites, site_folds, strict=True)
    ]
    return folds, summarise(recordings, by_covariate, by_site)
