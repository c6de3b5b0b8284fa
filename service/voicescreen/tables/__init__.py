"""Reading and writing tables. One reader serves screening, training and manifests."""

from voicescreen.tables.reader import read_table
from voicescreen.tables.table import OVERFLOW, ROW, Table

__all__ = ["OVERFLOW", "ROW", "Table", "read_table"]
