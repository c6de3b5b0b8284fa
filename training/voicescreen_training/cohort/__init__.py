"""A user's table, or recordings, as a cohort: measures, speakers, a label and covariates."""

from voicescreen_training.cohort.contents import Cohort, Columns
from voicescreen_training.cohort.reader import read_cohort

__all__ = ["Cohort", "Columns", "read_cohort"]
