"""Python's collector of cycles, tuned for programs that load large libraries."""

import atexit
import gc

_THRESHOLD = 20_000  # loaded code never becomes garbage, and answers are trees without cycles


def collect_seldom() -> None:
    gc.set_threshold(_THRESHOLD)
    atexit.register(gc.freeze)  # or leaving scans it all once more, which takes most of a second
