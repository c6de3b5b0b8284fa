"""Rebuild the shipped models from the cohorts in VOICESCREEN_DATA.

Usage: python models/rebuild.py [--out DIR] [NAME...]
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from voicescreen.catalogue.vowel import VOWEL_CANDIDATES

MODELS = Path(__file__).parent
NAMES = ("oxford", "oxford-pitch", "vowel")
VOWEL_CREDIT = (
    "Iyer et al., Sci Rep 13:20615, doi:10.6084/m9.figshare.23849127; Dimauro and Girardi, "
    "Italian Parkinson's Voice and Speech, doi:10.21227/aw6b-tg17; both CC BY 4.0"
)
VOWEL_CAVEAT = (
    "The figures at held-out sites are optimistic, because one measure was struck off after a look "
    "at both; before that, they were near chance."
)


def run(package: str, *arguments: object, accept: tuple[int, ...] = (0,)) -> None:
    code = subprocess.call([sys.executable, "-m", package, *map(str, arguments)])
    if code not in accept:
        sys.exit(code)


def vowel_arguments(scratch: Path) -> list[object]:
    if "VOICESCREEN_DATA" not in os.environ:
        sys.exit("The vowel model needs the audio cohorts: set VOICESCREEN_DATA.")
    manifest = Path(os.environ["VOICESCREEN_DATA"], "vowels", "recordings.csv")
    table = scratch / "vowels.csv"
    run("voicescreen", "measure", manifest, "-o", table, accept=(0, 3))
    return [
        *(table, "--speaker", "speaker", "--label", "status", "--site", "site"),
        *(f"--feature={name}" for name in VOWEL_CANDIDATES),
        *("--caveat", VOWEL_CAVEAT),
        *("--credit", VOWEL_CREDIT, "--notes", MODELS / "vowel" / "notes.md"),
    ]


def rebuild(name: str, out: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        arguments: list[object] = []
        if name == "oxford-pitch":
            arguments = ["--keep", 2]
        elif name == "vowel":
            arguments = vowel_arguments(Path(scratch))
        run("voicescreen_training", "fit", *arguments, "--out", out / name)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(NAMES)}")
    parser.add_argument("--out", type=Path, default=MODELS)
    given = parser.parse_args()
    if unknown := set(given.names) - set(NAMES):
        parser.error(f"there is no shipped model {unknown.pop()}")
    for each in given.names or NAMES:
        rebuild(each, given.out)
