"""Reading and writing tables. One reader serves screening, training and manifests."""

from voicescreen.tables.reader import read_table
from voicescreen.tables.table import OVERFLOW, ROW, Table, Wanted

__all__ = ["OVERFLOW", "ROW", "Table", "Wanted", "read_table"]
