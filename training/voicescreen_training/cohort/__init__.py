"""A user's table, or recordings, as a cohort: measures, speakers, a label and covariates."""

from voicescreen_training.cohort.contents import Cohort, Columns
from voicescreen_training.cohort.reader import read_cohort
from voicescreen_training.cohort.source import Audio

__all__ = ["Audio", "Cohort", "Columns", "read_cohort"]
