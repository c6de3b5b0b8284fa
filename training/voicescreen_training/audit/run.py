"""A whole audit, from a cohort to its results."""

from collections.abc import Collection
from importlib.metadata import version

import numpy as np

from voicescreen.errors import InputError
from voicescreen_training.audit.classification import compare_protocols
from voicescreen_training.audit.columns import set_aside_give_aways
from voicescreen_training.audit.regression import compare_designs
from voicescreen_training.audit.results import Audit, Provenance, Table
from voicescreen_training.audit.structure import describe
from voicescreen_training.audit.verdict import judge_classification, judge_regression
from voicescreen_training.cohort import Cohort

REPEATS, QUICK_REPEATS = 10, 2
TREES, QUICK_TREES = 60, 20


def audit_cohort(
    cohort: Cohort,
    *,
    allowed: Collection[str] = (),
    quick: bool = False,
    repeats: int | None = None,
    seed: int = 0,
    jobs: int = -1,
) -> Audit:
    """Measure how far splitting by row flatters models of this cohort.

    `allowed` names features to use even if they nearly copy the label. `quick` skips tuning and
    uses fewer repeats and trees. The results do not depend on `jobs`.
    """
    _require_auditable(cohort)
    cohort, give_aways = set_aside_give_aways(cohort, allowed)
    table = Table(
        source=cohort.source,
        sha256=cohort.sha256,
        label=cohort.label,
        kind="binary" if cohort.is_binary else "numeric",
        features=cohort.features,
        covariates=list(cohort.covariates),
        left_out=cohort.left_out,
        omissions=list(cohort.omissions),
        give_aways=give_aways,
    )
    trees = QUICK_TREES if quick else TREES
    classification = regression = None
    # The comparisons come first: they refuse a table that is too small before anything is fitted.
    if cohort.is_binary:
        repeats = repeats or (QUICK_REPEATS if quick else REPEATS)
        classification = compare_protocols(
            cohort, repeats=repeats, tuned=not quick, seed=seed, jobs=jobs
        )
        structure = describe(cohort, trees=trees, seed=seed, jobs=jobs)
        verdict = judge_classification(classification, structure, table)
    else:
        repeats = repeats or 1
        regression = compare_designs(cohort, repeats=repeats, trees=trees, seed=seed, jobs=jobs)
        structure = describe(cohort, trees=trees, seed=seed, jobs=jobs)
        verdict = judge_regression(regression, structure, table)
    versions = {name: version(name) for name in ("voicescreen", "scikit-learn", "numpy", "scipy")}
    return Audit(
        verdict=verdict,
        table=table,
        structure=structure,
        classification=classification,
        regression=regression,
        provenance=Provenance(seed=seed, repeats=repeats, quick=quick, versions=versions),
    )


def _require_auditable(cohort: Cohort) -> None:
    if np.ptp(cohort.target) == 0:
        raise InputError(
            f"{cohort.label} is the same in every row, so there is nothing to predict. "
            "Name another column with --label."
        )
    if cohort.is_binary and cohort.time is not None:
        raise InputError(
            f"--time tests a numeric label on later rows, and {cohort.label} is a yes/no label. "
            "Leave --time out, and keep its column from the models with --exclude."
        )
    if np.bincount(cohort.speakers).max() == 1:
        raise InputError(
            "Every subject has one row, so no split can put a subject on both sides and there is "
            "nothing to audit. If people do repeat, --speaker must name the column that says who "
            "spoke, not the one that numbers the recordings."
        )
