"""What a researcher would write to validate a model: its AUC by speaker, with an interval.

Usage: python -m benchmarks.site_baseline TABLE
"""

import sys

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

import voicescreen

if __name__ == "__main__":
    model, table = voicescreen.load(), pd.read_csv(sys.argv[1])
    table["score"] = model.to_sklearn().decision_function(table[model.features].to_numpy())
    ill, scores = table.groupby("speaker")[["ill", "score"]].mean().to_numpy().T
    draws = np.random.default_rng(0).integers(len(ill), size=(1000, len(ill)))
    print(np.quantile([roc_auc_score(ill[each], scores[each]) for each in draws], [0.025, 0.975]))
