"""A clinic's recordings, as folders, file names and sheets, turned into a table of measures."""

from voicescreen.collection.listing import Listing, Naming, list_recordings
from voicescreen.collection.measuring import hear_files, measure_listing

__all__ = ["Listing", "Naming", "hear_files", "list_recordings", "measure_listing"]
