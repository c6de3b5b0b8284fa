"""Reading and writing tables. One reader serves screening, training and manifests."""

from voicescreen.tables.reader import read_table
from voicescreen.tables.table import ROW, SURPLUS, Table, Wanted

__all__ = ["ROW", "SURPLUS", "Table", "Wanted", "read_table"]
