"""An adapted model as a `model.json` of its own.

Each measure's range, mean and bins move by its offset. The result is an ordinary logistic model,
so the one scoring path serves it, and SHAP and LIME stay exact.
"""

import numpy as np

from voicescreen.catalogue import describe
from voicescreen.common.arrays import Floats
from voicescreen.evidence import Estimate, Evidence
from voicescreen.model_file import Adaptation, Column, Feature, ModelFile, Moments, Refit
from voicescreen.scoring.inputs import Inputs
from voicescreen.scoring.loaded_model import LoadedModel
from voicescreen_training.cohort import Cohort
from voicescreen_training.fitting.adapting import Adapted, recalibrate
from voicescreen_training.fitting.export import class_moments, libraries, rounded, weakness
from voicescreen_training.fitting.procedure import Recipe
from voicescreen_training.fitting.sample import Sample
from voicescreen_training.statistics.bootstrap import class_bootstrap_weights
from voicescreen_training.statistics.speakers import equal_weights


def export_adapted(
    parent: LoadedModel,
    cohort: Cohort,
    adapted: Adapted,
    recipe: Recipe,
    evidence: Evidence | None,
    specificity: Estimate,
    credit: str | None,
    caveat: str | None,
) -> ModelFile:
    """`evidence` is None where the site had no patients."""
    old, earlier = parent.spec, parent.spec.adaptation
    features = [
        _moved(feature, column, offset, adapted.slope)
        for feature, column, offset in zip(
            old.features, cohort.values.T, adapted.offsets, strict=True
        )
    ]
    sample, scores = Sample.of(cohort), adapted.log_odds(cohort.values)
    changes: dict[str, object] = {
        "language": cohort.language,
        "healthy_centiles": sample.healthy_centiles(scores),
        "caveat": _caveat(old, evidence, caveat),
        "intercept": adapted.level + adapted.slope * old.intercept,
        "threshold": adapted.threshold,
        "retake_spread": adapted.retake_spread,
        "features": features,
        "examples": _examples(parent.inputs, old, cohort, adapted.offsets),
        "refits": _refits(cohort, adapted, recipe.seed),
        "speaker_column": cohort.column_to_remember,
        "provenance": old.provenance.model_copy(
            update={"data_sha256": cohort.sha256, "seed": recipe.seed, "libraries": libraries()}
        ),
        "adaptation": Adaptation(
            parent=parent.name,
            parent_version=parent.version,
            patients=cohort.patients,
            healthy=cohort.healthy,
            slope=adapted.slope,
            specificity=specificity,
            credit=credit,
            earlier_sha256=[
                *(earlier.earlier_sha256 if earlier else ()),
                old.provenance.data_sha256,
            ],
            ranges=[
                *(earlier.ranges if earlier else ()),
                *(
                    Column(name=name, minimum=column.min(), maximum=column.max())
                    for name, column in zip(cohort.features, cohort.values.T, strict=True)
                ),
            ],
        ),
    }
    if evidence:
        changes |= {
            "evidence": evidence,
            "healthy_log_odds": sample.healthy_mean(scores),
            "target_sensitivity": recipe.sensitivity,
            "features": [
                each.model_copy(
                    update=class_moments(column.clip(each.minimum, each.maximum), cohort)
                )
                for each, column in zip(features, cohort.values.T, strict=True)
            ],
        }
    return ModelFile.model_validate(dict(old) | changes)


def _moved(feature: Feature, column: Floats, offset: float, slope: float) -> Feature:
    def moved(moments: Moments | None) -> Moments | None:
        return moments and Moments(mean=moments.mean + offset, std=moments.std)

    entry, ends = describe(feature.name, *feature.observed), (column.min(), column.max())
    changes = {
        "minimum": feature.minimum + offset,
        "maximum": feature.maximum + offset,
        # Where the user vouched for impossible values, the catalogue's limits must go.
        "observed_range": feature.observed if describe(feature.name, *ends) or not entry else ends,
        "mean": feature.mean + offset,
        "usual": [rounded(end + offset) for end in feature.usual],
        "quartiles": [edge + offset for edge in feature.quartiles],
        "bins": [dict(each) | {"mean": each.mean + offset} for each in feature.bins],
        "healthy": moved(feature.healthy),
        "patients": moved(feature.patients),
        "coefficient": feature.coefficient * slope,
        "importance": feature.importance * slope,
    }
    return Feature.model_validate(dict(feature) | changes)


def _refits(cohort: Cohort, adapted: Adapted, seed: int) -> list[Refit]:
    """Adapt each of the parent's refits on reweighted speakers, to carry both uncertainties."""
    standardised, usual = adapted.standardised(cohort.values), equal_weights(cohort.speakers)
    parents = adapted.parent.refits
    drawn = class_bootstrap_weights(
        cohort.speaker_labels, np.random.default_rng(seed), len(parents)
    )
    refits = []
    for parent, by_speaker in zip(parents, drawn, strict=True):
        weights = by_speaker[cohort.speakers] * usual
        log_odds = standardised @ parent.coefficients + parent.intercept
        if cohort.patients:
            level, slope = recalibrate(log_odds, cohort.target, weights)
        else:
            level, slope = adapted.level + (usual - weights) @ log_odds / cohort.healthy, 1
        refits.append(
            Refit(
                intercept=rounded(level + slope * parent.intercept),
                coefficients=[rounded(slope * each) for each in parent.coefficients],
            )
        )
    return refits


def _examples(
    inputs: Inputs, parent: ModelFile, cohort: Cohort, offsets: Floats
) -> dict[str, dict[str, float]]:
    """Moved too. A value that no voice could then give becomes the site's mean."""
    examples = {}
    for name, measures in parent.examples.items():
        values = np.array([measures[each] for each in inputs.names])
        values[: len(offsets)] += offsets
        for problem in inputs.check(values[None]).get(0, []):
            if (place := inputs.names.index(str(problem.field))) < len(offsets):
                values[place] = cohort.values[:, place].mean()
        examples[name] = measures | dict(zip(inputs.names, map(rounded, values), strict=True))
    return examples


def _caveat(parent: ModelFile, evidence: Evidence | None, own: str | None) -> str | None:
    """The site's own weakness replaces the parent's. What the parent's author wrote stays."""
    lead, written = "Of the model that it was adapted from: ", parent.caveat or ""
    if evidence:
        written = written.removeprefix(weakness(parent.evidence) or "").strip()
    inherited = written and lead + written.removeprefix(lead)
    return (
        " ".join(filter(None, [weakness(evidence) if evidence else None, own, inherited])) or None
    )
