"""What was measured in each recording, as a TextGrid to open beside it in Praat."""

import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from voicescreen.audio import Measured, Outcome
from voicescreen.common.files import write_folder


def write_textgrids(folder: Path, files: Sequence[Path], outcomes: Sequence[Outcome]) -> None:
    """Each is named after its recording, in the same subfolders."""
    whole = [Path(os.path.abspath(file)) for file in files]  # noqa: PTH100
    root = os.path.commonpath([file.parent for file in whole])
    stems = Counter(file.with_suffix("") for file in whole)
    grids = {}
    for file, outcome in zip(whole, outcomes, strict=True):
        if isinstance(outcome, Measured):
            stem = file.with_suffix("") if stems[file.with_suffix("")] == 1 else file
            grids[f"{stem.relative_to(root)}.TextGrid"] = _textgrid(outcome)
    write_folder(folder, grids)  # which keeps any that somebody has annotated


def _textgrid(measured: Measured) -> bytes:
    from parselmouth import TextGrid
    from parselmouth.praat import call

    timeline, seconds = measured.timeline, measured.quality.duration_s
    grid = TextGrid(0, seconds, [measured.task], [])
    edges = [timeline.start, *(edge for pause in timeline.pauses for edge in pause), timeline.end]
    for edge in edges:
        if 0 < edge < seconds:
            call(grid, "Insert boundary", 1, edge)
    for place, edge in enumerate(edges[:-1]):
        interval = call(grid, "Get interval at time", 1, edge)
        call(grid, "Set interval text", 1, interval, "pause" if place % 2 else "speech")
    with TemporaryDirectory() as scratch:
        grid.save_as_text_file(str(path := Path(scratch, "grid")))
        return path.read_bytes()
