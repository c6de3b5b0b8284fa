"""From a fitted pipeline to the aggregates of `model.json`."""

from collections import Counter
from importlib.metadata import version

import numpy as np

from voicescreen.catalogue import describe
from voicescreen.common.arrays import Floats
from voicescreen.evidence import Evidence
from voicescreen.model_file import Bin, Column, Feature, ModelFile, Moments, Provenance, Refit
from voicescreen_training.cohort import Cohort
from voicescreen_training.fitting.penalties import fit_each
from voicescreen_training.fitting.procedure import Fitted, Recipe
from voicescreen_training.fitting.sample import Sample
from voicescreen_training.fitting.selection import leaders
from voicescreen_training.statistics.bootstrap import class_bootstrap_weights
from voicescreen_training.statistics.speakers import equal_weights, speaker_means

REFITS = 199  # the 5th from each end then bounds exactly 95%
_CELLS_AT_ONCE = 2**19
WEAK_AUC = 0.8
_NOTABLE_FALL = 0.05
_FAMILY_CORRELATION = 0.8
_LIBRARIES = ("voicescreen", "numpy", "scipy", "scikit-learn")


def export_model(
    cohort: Cohort,
    fitted: Fitted,
    recipe: Recipe,
    evidence: Evidence,
    credit: str | None,
    caveat: str | None,
) -> ModelFile:
    model = fitted.pipeline[-1]
    names = [cohort.features[column] for column in fitted.columns]
    values = cohort.values[:, fitted.columns]
    return ModelFile(
        extractor=cohort.extractor,
        language=cohort.language,
        intercept=model.intercept_[0],
        threshold=fitted.threshold,
        retake_spread=fitted.retake_spread,
        healthy_log_odds=fitted.healthy_log_odds,
        healthy_centiles=fitted.healthy_centiles,
        target_sensitivity=recipe.sensitivity,
        features=[
            describe_feature(*each).model_copy(update=class_moments(each[-1], cohort))
            for each in zip(names, _families(names, values), model.coef_[0], values.T, strict=True)
        ],
        unused=[
            Column(name=name, minimum=column.min(), maximum=column.max())
            for name, column in zip(cohort.features, cohort.values.T, strict=True)
            if name not in names
        ],
        examples=_examples(cohort, fitted),
        caveat=" ".join(filter(None, [weakness(evidence), caveat])) or None,
        evidence=evidence,
        provenance=Provenance(
            data_sha256=cohort.sha256,
            credit=credit,
            seed=recipe.seed,
            inverse_penalty=model.C,
            libraries=libraries(),
        ),
        speaker_column=cohort.column_to_remember,
        refits=_refits(cohort, fitted, recipe.seed),
    )


def libraries() -> dict[str, str]:
    return {name: version(name) for name in _LIBRARIES}


def class_moments(column: Floats, cohort: Cohort) -> dict[str, Moments]:
    weights, ill = equal_weights(cohort.speakers), cohort.target == 1
    found = {}
    for kind, rows in (("healthy", ~ill), ("patients", ill)):
        mean = np.average(column[rows], weights=weights[rows])
        variance = np.average((column[rows] - mean) ** 2, weights=weights[rows])
        found[kind] = Moments(mean=mean, std=variance**0.5)
    return found


def describe_feature(name: str, family: str, coefficient: float, column: Floats) -> Feature:
    quartiles = np.unique(np.percentile(column, [25, 50, 75]))
    places = np.searchsorted(quartiles, column)
    bins = []
    for place in range(len(quartiles) + 1):
        members = column[places == place]
        if not len(members):
            bins.append(Bin(count=0, mean=quartiles[place - 1], std=0))
        elif np.ptp(members) == 0:  # exactly: summing would leave a rounding error in both
            bins.append(Bin(count=len(members), mean=members[0], std=0))
        else:
            bins.append(Bin(count=len(members), mean=members.mean(), std=members.std()))
    low, high = np.percentile(column, [5, 95])
    return Feature(
        name=name,
        minimum=column.min(),
        maximum=column.max(),
        family=family,
        coefficient=coefficient,
        mean=column.mean(),
        std=column.std(),
        usual=(rounded(low), rounded(high)),
        importance=abs(coefficient) * np.abs(column - column.mean()).mean() / column.std(),
        quartiles=quartiles.tolist(),
        bins=bins,
    )


def _families(names: list[str], values: Floats) -> list[str]:
    """The catalogue's family or, for a user's own measures, groups that move together."""
    entries = [describe(n, c.min(), c.max()) for n, c in zip(names, values.T, strict=True)]
    families = [entry.family if entry else "" for entry in entries]
    own = [place for place, entry in enumerate(entries) if entry is None]
    if own:
        led_by = leaders(values[:, own], _FAMILY_CORRELATION).tolist()
        sizes = Counter(led_by)
        for place, leader in zip(own, led_by, strict=True):
            families[place] = names[own[leader]] + " and related" * (sizes[leader] > 1)
    return families


def _refits(cohort: Cohort, fitted: Fitted, seed: int) -> list[Refit]:
    standardised = fitted.standardised(cohort.values)
    sample = Sample.of(cohort)
    drawn = class_bootstrap_weights(sample.speaker_labels, np.random.default_rng(seed), REFITS)
    refits = []
    for part in np.array_split(drawn, -(-REFITS * len(standardised) // _CELLS_AT_ONCE)):
        weights = part[:, cohort.speakers] * sample.weights
        penalties = np.full(len(part), fitted.pipeline[-1].C)
        slopes, intercepts = fit_each(standardised, cohort.target, weights, penalties, 1e-14)
        refits += [
            Refit(intercept=rounded(intercept), coefficients=[*map(rounded, own)])
            for own, intercept in zip(slopes.tolist(), intercepts, strict=True)
        ]
    return refits


def _examples(cohort: Cohort, fitted: Fitted) -> dict[str, dict[str, float]]:
    """Made-up recordings: the mean of the most typical third of each class's speakers."""
    means = speaker_means(cohort.values, cohort.speakers)
    labels = speaker_means(cohort.target, cohort.speakers)
    log_odds = fitted.log_odds(means)
    examples = {}
    for name, label, sign in (("healthy-like", 0, 1), ("patient-like", 1, -1)):
        members = np.flatnonzero(labels == label)
        typical = members[np.argsort(sign * log_odds[members], kind="stable")]
        example = means[typical[: max(len(members) // 3, 2)]].mean(axis=0)
        examples[name] = dict(zip(cohort.features, map(rounded, example), strict=True))
    return examples


def weakness(evidence: Evidence) -> str | None:
    """Say in plain words how weak a weak model is. One that makes no call says that instead."""
    if not evidence.beats_chance:
        return None
    external = evidence.most_external("speaker")
    weakest = min(evidence.held_out_sites, key=lambda site: site.speaker.auc.value, default=None)
    if min(external.auc.value, weakest.speaker.auc.value if weakest else 1) >= WEAK_AUC:
        return None
    sentences = [
        "This is a weak screen.",
        f"Tested on {external.tested_on}, it ranks {external.auc.value:.0%} of patient-healthy "
        "pairs rightly, where a coin would rank 50%.",
    ]
    if weakest:
        sentences.append(f"At the site {weakest.site}, it ranks {weakest.speaker.auc.value:.0%}.")
    sentences += [
        f"Among speakers alike in {each.name}, it ranks {auc.value:.0%}."
        for each in evidence.covariates
        if (auc := each.adjusted.auc)
        and auc.value < evidence.speaker.pooled_auc.value - _NOTABLE_FALL
    ]
    return " ".join(sentences)


def rounded(value: float) -> float:
    return float(f"{value:.5g}")
