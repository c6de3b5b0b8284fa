"""Fitting, evaluation, model cards and the leakage audit."""
