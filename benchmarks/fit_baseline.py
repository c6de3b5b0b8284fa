"""Nested cross-validation as it is usually written: the same folds and penalties, in a loop.

It does less than `fit`: no threshold, intervals, refits or audit of the explanations.
"""

from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

from voicescreen_training.fitting.penalties import INVERSE_PENALTIES
from voicescreen_training.fitting.procedure import INNER_FOLDS, INNER_REPEATS
from voicescreen_training.statistics.splits import speaker_folds


def plain_nested_search(cohort, recipe):
    values, labels, speakers = cohort.values, cohort.target, cohort.speakers
    scores = []
    with threadpool_limits(1):
        for train, test in speaker_folds(speakers, labels, recipe.folds, recipe.repeats, 0):
            search = GridSearchCV(
                make_pipeline(StandardScaler(), LogisticRegression()),
                {"logisticregression__C": INVERSE_PENALTIES},
                scoring="neg_log_loss",
                cv=speaker_folds(speakers[train], labels[train], INNER_FOLDS, INNER_REPEATS, 0),
            )
            scores.append(
                search.fit(values[train], labels[train]).score(values[test], labels[test])
            )
    return scores
