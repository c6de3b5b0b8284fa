"""A user's table as a cohort: measures, speakers, a label and covariates."""

from voicescreen_training.cohort.reader import Cohort, Columns, read_cohort

__all__ = ["Cohort", "Columns", "read_cohort"]
