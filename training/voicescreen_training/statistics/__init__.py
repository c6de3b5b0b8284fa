"""Each statistic, written once. Nothing here knows a table, a model or a report."""
