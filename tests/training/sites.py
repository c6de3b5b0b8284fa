"""A parent model, and other sites whose measures are shifted from its own."""

from dataclasses import replace

import numpy as np
import polars as pl
from scipy.optimize import brentq

from tests.training.simulated import simulated
from voicescreen import Model
from voicescreen.results import Options
from voicescreen.scoring.drift import Baseline
from voicescreen_training.adaptation import adapt_model
from voicescreen_training.fitting.procedure import Recipe
from voicescreen_training.statistics.speakers import equal_weights
from voicescreen_training.training import train
from voicescreen_training.validation.run import validate_model


def as_model(spec, name="parent"):
    return Model(name, spec, spec.version())


def fitted(cohort):
    return as_model(train(replace(cohort, sha256="home"), Recipe(repeats=1), jobs=1).spec)


def adapted(parent, site, repeats=1):
    return as_model(adapt_model(parent, site, Recipe(repeats=repeats)).spec, "adapted")


def toward_disease(model):
    """One standard deviation in each measure, all raising the risk."""
    return np.array([np.sign(each.coefficient) * each.std for each in model.spec.features])


def site(patients, healthy, offsets=0, *, scale=1, seed=1, strength=1):
    made = simulated(patients, healthy, seed=seed, strength=strength)
    ids = [f"p{n}" for n in range(patients + healthy)]
    flow = pl.DataFrame({"speaker": made.speakers, "group": made.target.astype(str)})
    flow = flow.with_row_index("row").with_columns(id=None, reason=pl.lit(None, pl.String))
    values = made.values * scale + offsets
    return replace(made, values=values, sha256=str(seed), ids=ids, flow=flow)


def of_speakers(cohort, chosen):
    rows = np.isin(cohort.speakers, chosen)
    codes = np.unique(cohort.speakers[rows], return_inverse=True)[1]
    values, target = cohort.values[rows], cohort.target[rows]
    return replace(cohort, values=values, target=target, speakers=codes, covariates={})


def as_frame(cohort):
    who = [f"p{code}" for code in cohort.speakers]
    measures = dict(zip(cohort.features, cohort.values.T, strict=True))
    return pl.DataFrame({"who": who, "ill": cohort.target.astype(int), **measures})


def drifted(model, values, share):
    clipped = model.score(values, Options(explain="none")).clipped
    return np.flatnonzero(
        Baseline.of(model.spec, share).drift(clipped.mean(0), len(values))[1]
    ).tolist()


def rates(model, cohort, specificity=None):
    """Sensitivity and specificity per recording, at the model's threshold or a specificity."""
    risks, threshold = (
        model.score(cohort.values, Options(explain="none")).risk,
        model.spec.threshold,
    )
    if specificity:
        threshold = np.quantile(risks[cohort.target == 0], specificity)
    referred = risks >= threshold
    ill, weights = cohort.target == 1, equal_weights(cohort.speakers)
    return np.array([np.average((referred == ill)[k], weights=weights[k]) for k in (ill, ~ill)])


def verdicts_for(size, draw):
    """What `validate` says at sites of 60 + 60, of a new parent of this size."""
    parent = fitted(simulated(*size, seed=[*size, draw]))
    if not parent.makes_calls:
        return {"The parent makes no calls": "left out"}
    everyone, step = site(1000, 1000, seed=[1, draw]), toward_disease(parent)

    def truth(shift):
        return rates(parent, replace(everyone, values=everyone.values + shift * step))

    def verdict(shift=0, people=60, **changes):
        cohort = site(people, people, shift * step, seed=[2, draw], **changes)
        return validate_model(parent, cohort).result.verdict.outcome

    meets = (truth(0) >= (0.8, 0.4)).all()
    return {
        f"The same, and the minimums are {'met' if meets else 'not met'}": verdict(),
        "The same, with 10 + 10": verdict(people=10),
        "True sensitivity 0.79": verdict(brentq(lambda by: truth(by)[0] - 0.79, -3, 3, xtol=1e-3)),
        "Shifted": verdict((-1) ** draw),
        "No signal": verdict(strength=0),
    }
