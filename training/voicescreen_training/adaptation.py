"""One whole adaptation: predictions for unseen speakers, their evidence, and the new model."""

from dataclasses import dataclass

import numpy as np
from threadpoolctl import threadpool_limits

from voicescreen.common.arrays import Floats
from voicescreen.errors import InputError
from voicescreen.evidence import Estimate
from voicescreen.scoring.loaded_model import LoadedModel
from voicescreen_training.cohort import Cohort
from voicescreen_training.cohort.checks import check_speakers
from voicescreen_training.cohort.covariates import covariates_of
from voicescreen_training.cohort.familiar import was_made_from
from voicescreen_training.cohort.roles import words_in
from voicescreen_training.evidence.covariates import confounder_warnings
from voicescreen_training.evidence.performance import specificity
from voicescreen_training.evidence.shifts import Shift, beyond_offsets, shifts
from voicescreen_training.evidence.summary import summarise
from voicescreen_training.fitting.adapting import Adapted, adapt_procedure
from voicescreen_training.fitting.checks import check_size, with_folds
from voicescreen_training.fitting.export_adapted import export_adapted
from voicescreen_training.fitting.procedure import Recipe
from voicescreen_training.fitting.sample import Sample
from voicescreen_training.fitting.threshold import speakers_needed
from voicescreen_training.statistics.predictions import Predictions
from voicescreen_training.statistics.splits import speaker_folds
from voicescreen_training.trial import Trial, judge_covariates

_YOUNG = 50
VOLUNTEERS_NEEDED = 15
"""With fewer, the luck of who volunteers often moves the scores by half their spread."""


@dataclass(frozen=True)
class SiteModel(Trial):
    recipe: Recipe
    adapted: Adapted
    shifts: list[Shift]
    """From the parent."""

    @property
    def _ages(self) -> dict[str, Floats]:
        """Each speaker's, or NaN, by the name of the column."""
        return {
            each.name: np.where(each.known, each.numbers, np.nan)
            for each in covariates_of(self.cohort)
            if each.numbers is not None and "age" in words_in(each.name)
        }

    @property
    def false_alarms(self) -> dict[str, tuple[int, Estimate]]:
        """How many healthy speakers a group has, and the share of their recordings referred."""
        groups = {"All": np.ones(len(self.cohort.speaker_labels), bool)}
        for name, ages in self._ages.items():
            groups |= {f"{name} over {_YOUNG}": ages > _YOUNG}
            groups |= {f"{name} up to {_YOUNG}": ages <= _YOUNG}
        for each in covariates_of(self.cohort):
            for code, level in enumerate(each.subgroup_names):
                if each.varies and each.numbers is None:
                    groups[f"{each.name} {level}"] = each.known & (each.subgroups == code)
        parts = {name: self.held_out.where(m[self.held_out.speakers]) for name, m in groups.items()}
        return {
            name: (part.count(0), Estimate(value=1 - e.value, low=1 - e.high, high=1 - e.low))
            for name, part in parts.items()
            if (e := specificity(part))
        }

    @property
    def warnings(self) -> list[str]:
        """What may be fooling these results, or is left after adapting."""
        cohort, evidence = self.cohort, self.spec.evidence
        medians = [np.nanmedian(ages) for ages in self._ages.values()]
        return [
            *(
                f"Half the volunteers are {age:.0f} or younger. Voices change with age, so older "
                "healthy people may be referred too often. Adapt on people of your patients' age."
                for age in medians
                if age < _YOUNG and not cohort.patients
            ),
            *beyond_offsets(self.shifts, cohort.patients + cohort.healthy),
            *confounder_warnings(evidence.covariates if cohort.patients else []),
        ]


def adapt_model(
    parent: LoadedModel,
    cohort: Cohort,
    recipe: Recipe,
    *,
    credit: str | None = None,
    caveat: str | None = None,
) -> SiteModel:
    _check(parent, cohort, recipe)
    site = Sample.of(cohort)
    splits = speaker_folds(site.speakers, site.labels, recipe.folds, recipe.repeats, recipe.seed)
    with threadpool_limits(1):  # so that the file does not depend on the number of cores
        folds = []
        for number, (known, unseen) in enumerate(splits):
            adapted = adapt_procedure(parent.spec, site.take(known), recipe)
            folds.append(
                Predictions.of_model(
                    site.speakers[unseen],
                    site.labels[unseen],
                    adapted.log_odds(site.values[unseen]),
                    adapted.threshold,
                    adapted.retake_spread,
                    fold=number,
                    repeat=number // recipe.folds,
                )
            )
        held_out, evidence = Predictions.joined(folds), None
        if cohort.patients:
            evidence = summarise(held_out, judge_covariates(cohort, held_out, recipe), [])
        cleared = specificity(held_out)
        assert cleared, "there are healthy speakers"
        adapted = adapt_procedure(parent.spec, site, recipe)
        spec = export_adapted(parent, cohort, adapted, recipe, evidence, cleared, credit, caveat)
    rows = np.concatenate([unseen for _, unseen in splits])
    return SiteModel(cohort, spec, held_out, rows, recipe, adapted, shifts(parent.spec, cohort))


def _check(parent: LoadedModel, cohort: Cohort, recipe: Recipe) -> None:
    check_speakers(cohort)
    if cohort.language is None and (own := parent.spec.language):
        raise InputError(
            f"The model {parent.name} is for one language, and so is a model adapted from it. Say "
            f"which one these speakers read in, as in --language {own}."
        )
    if was_made_from(parent.spec, cohort):
        raise InputError(
            f"The model {parent.name} was made from these recordings, or from some of them, so its "
            "results on them would flatter. Adapt it on other speakers."
        )
    needed = max(VOLUNTEERS_NEEDED, with_folds(speakers_needed(recipe.specificity), recipe))
    if cohort.patients:
        try:
            check_size(cohort, recipe)
        except InputError as error:
            raise InputError(
                f"{error} Or adapt on {VOLUNTEERS_NEEDED} or more healthy speakers alone."
            ) from None
    elif cohort.healthy < needed:
        raise InputError(
            f"There are too few healthy speakers to aim at {recipe.specificity:g} specificity: "
            f"{cohort.healthy}, where {needed} are needed. Record more volunteers."
        )
    elif parent.spec.healthy_log_odds is None:
        raise InputError(
            f"The file of the model {parent.name} is in format 1, which does not say how healthy "
            "speakers sound. Fit it again with this release, or adapt it with patients too."
        )
