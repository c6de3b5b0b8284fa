"""The twelve classifiers and their grids.

Each grid spans stronger and weaker regularisation. No learner holds out rows of its own
(early stopping, Platt scaling), because such a split would ignore speakers.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import (
    ExtraTreesClassifier,
    GradientBoostingClassifier,
    HistGradientBoostingClassifier,
    RandomForestClassifier,
)
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC, LinearSVC

MAJORITY = "Majority"
MOST_NEIGHBOURS = 9
WIDE_FROM = 100


@dataclass(frozen=True, slots=True)
class Learner:
    """`estimator` holds the settings used when nothing is tuned.

    `stages` names the grid's parameter that counts boosting rounds, if it has one. A learner
    that `is_costly` is left out of a quick audit of `WIDE_FROM` features or more.
    """

    name: str
    estimator: Any
    grid: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    stages: str | None = None
    is_costly: bool = False


def learners(seed: int) -> list[Learner]:
    penalties = {"C": (0.01, 0.1, 1.0, 10.0)}
    leaves = {"min_samples_leaf": (1, 5)}
    rounds = (25, 50, 100)
    return [
        Learner(MAJORITY, DummyClassifier()),
        Learner("Logistic regression", LogisticRegression(max_iter=1000), penalties),
        Learner(
            "LDA",
            LinearDiscriminantAnalysis(solver="lsqr", shrinkage=0.1),
            {"shrinkage": (0.01, 0.1, 0.5)},
        ),
        Learner("Naive Bayes", GaussianNB(), {"var_smoothing": (1e-9, 0.1)}),
        Learner("k-NN", KNeighborsClassifier(), {"n_neighbors": (3, 5, MOST_NEIGHBOURS)}),
        Learner("Linear SVM", LinearSVC(random_state=seed), penalties),
        Learner("RBF SVM", SVC(), {"C": (0.1, 1.0, 10.0), "gamma": ("scale", 0.01)}),
        Learner("Random forest", RandomForestClassifier(random_state=seed), leaves),
        Learner("Extra trees", ExtraTreesClassifier(random_state=seed), leaves),
        Learner(
            "Gradient boosting",
            GradientBoostingClassifier(random_state=seed),
            {"max_depth": (1, 3), "n_estimators": rounds},
            stages="n_estimators",
            is_costly=True,
        ),
        Learner(
            "Histogram boosting",
            HistGradientBoostingClassifier(early_stopping=False, random_state=seed),
            {"max_iter": rounds, "min_samples_leaf": (5, 20)},
            stages="max_iter",
            is_costly=True,
        ),
        Learner(
            "MLP",
            MLPClassifier((32,), solver="lbfgs", alpha=0.1, random_state=seed),
            {"alpha": (0.1, 10.0)},
            is_costly=True,
        ),
    ]
