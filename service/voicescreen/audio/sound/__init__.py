"""What every task starts from: a file's samples, and its pitch, level and timbre over time."""
