"""The baseline: a plain FastAPI, scikit-learn, shap and lime service, with lime at its defaults.

It is given every easy advantage: `async` routes, explainers built once, no access log.
"""

import csv
import os

import numpy as np
import shap
from fastapi import FastAPI
from lime.lime_tabular import LimeTabularExplainer
from pydantic import Field, create_model
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

COLLINEAR = "MDVP:RAP Jitter:DDP MDVP:Shimmer(dB) Shimmer:APQ3 Shimmer:APQ5 Shimmer:DDA".split()

with open(os.environ["STOCK_TABLE"]) as file:  # noqa: PTH123
    rows = list(csv.DictReader(file))
MEASURES = [name for name in rows[0] if name not in ("name", "status")]
FEATURES = [name for name in MEASURES if name not in COLLINEAR]
table = np.array([[row[name] for name in FEATURES] for row in rows], float)
pipeline = make_pipeline(StandardScaler(), LogisticRegression(C=0.03))
pipeline.fit(table, [int(row["status"]) for row in rows])
shap_explainer = shap.LinearExplainer(pipeline[-1], pipeline[0].transform(table))
lime_explainer = LimeTabularExplainer(table, feature_names=FEATURES)

fields = {name: f"m{place}" for place, name in enumerate(MEASURES)}
Measures = create_model("Measures", **{f: (float, Field(alias=n)) for n, f in fields.items()})
app = FastAPI()


def as_row(measures):
    return np.array([[getattr(measures, fields[name]) for name in FEATURES]])


def explain(row):
    contributions = shap_explainer.shap_values(pipeline[0].transform(row))[0]
    return {
        "risk": pipeline.predict_proba(row)[0, 1],
        "shap": dict(zip(FEATURES, contributions.tolist(), strict=True)),
        "lime": lime_explainer.explain_instance(row[0], pipeline.predict_proba).as_list(),
    }


@app.post("/validate")
async def validate(measures: Measures):
    """FastAPI's own ceiling for this body."""
    return {"ok": True}


@app.post("/risk")
async def risk(measures: Measures):
    return {"risk": pipeline.predict_proba(as_row(measures))[0, 1]}


@app.post("/screen")
async def screen(measures: Measures):
    return explain(as_row(measures))


@app.get("/health")
async def health():
    return {"status": "ok"}
