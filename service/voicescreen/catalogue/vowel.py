"""This project's own measures of an audio file."""

from voicescreen.catalogue.entry import Measure

EXTRACTOR = "voicescreen-vowel/1"
"""Changes whenever a change to the analysis changes a measure's value."""

VOWEL: tuple[Measure, ...] = ()
