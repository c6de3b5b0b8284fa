"""The same model in scikit-learn, and its explanations from the shap and lime packages."""

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from voicescreen.common.arrays import Floats
from voicescreen.model_file import Feature, ModelFile
from voicescreen.scoring.scores import LimeFit

LIME_SAMPLES = 5000  # lime's default
_LIME_SEED = 0
_LIME_STD_FLOOR = 1e-11  # what lime adds to each bin's standard deviation


def build_pipeline(spec: ModelFile) -> Pipeline:
    """Clip, standardise and score, with nothing but scikit-learn's own classes."""
    features = spec.features
    extremes = np.array([[f.minimum for f in features], [f.maximum for f in features]])
    clip = MinMaxScaler(clip=True).fit(extremes)
    standardise = StandardScaler().fit(extremes)
    standardise.mean_ = clip.transform([[f.mean for f in features]])[0]
    standardise.scale_ = np.array([f.std for f in features]) * clip.scale_
    standardise.var_ = standardise.scale_**2
    logistic = LogisticRegression(C=spec.provenance.inverse_penalty)
    logistic.classes_ = np.array([0, 1])
    logistic.coef_ = np.array([[f.coefficient for f in features]])
    logistic.intercept_ = np.array([spec.intercept])
    logistic.n_features_in_ = len(features)
    return Pipeline([("clip", clip), ("standardise", standardise), ("logistic", logistic)])


def library_shap(spec: ModelFile, values: Floats) -> Floats:
    import shap

    pipeline = build_pipeline(spec)
    # A linear model sees its background only through the mean, so this is the whole table.
    background = pipeline[:-1].transform([[f.mean for f in spec.features]])
    explainer = shap.LinearExplainer(pipeline[-1], shap.maskers.Independent(background))
    return np.ascontiguousarray(explainer.shap_values(pipeline[:-1].transform(values)))


def library_lime(spec: ModelFile, values: Floats, samples: int = LIME_SAMPLES) -> LimeFit:
    from lime.lime_tabular import LimeTabularExplainer

    pipeline = build_pipeline(spec)
    described = [_lime_statistics(feature) for feature in spec.features]
    statistics = {key: dict(enumerate(each[key] for each in described)) for key in described[0]}
    weights, summary = np.zeros_like(values), np.zeros((3, len(values)))
    lowest, highest = pipeline[0].data_min_, pipeline[0].data_max_
    span = highest - lowest
    # lime overflows on huge values. This far out, both the bin and the risk are the same.
    for row, recording in enumerate(values.clip(lowest - span, highest + span)):
        # A new explainer each time: a shared one would carry its random state between rows.
        explainer = LimeTabularExplainer(
            np.array([lowest, highest]),
            training_data_stats=statistics,
            feature_selection="none",
            random_state=_LIME_SEED,
        )
        found = explainer.explain_instance(recording, pipeline.predict_proba, num_samples=samples)
        for feature, weight in found.local_exp[1]:
            weights[row, feature] = weight
        summary[:, row] = found.intercept[1], found.local_pred[0], found.score
    return LimeFit(weights, *summary)


def _lime_statistics(feature: Feature) -> dict[str, list[float]]:
    edges = np.array(feature.edges)
    # Where a bin's bounds coincide lime samples 0, not the bin's value, so they are parted.
    gap = np.where(edges[:-1] == edges[1:], _LIME_STD_FLOOR + np.spacing(np.abs(edges[1:])), 0)
    return {
        "bins": feature.quartiles,
        "means": [each.mean for each in feature.bins],
        "stds": [each.std + _LIME_STD_FLOOR for each in feature.bins],
        "mins": (edges[:-1] - gap).tolist(),
        "maxs": (edges[1:] + gap).tolist(),
        "feature_values": list(range(len(feature.bins))),
        "feature_frequencies": [each.count for each in feature.bins],
    }
