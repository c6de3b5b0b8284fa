"""Rebuild the shipped models from the cohorts in VOICESCREEN_DATA.

Usage: python models/rebuild.py [--out DIR] [--tables DIR] [NAME...]
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import polars as pl

MODELS = Path(__file__).parent
NAMES = ("oxford", "oxford-pitch", "reading", "reading-en", "vowel")
ITALIAN = "Dimauro and Girardi, Italian Parkinson's Voice and Speech, doi:10.21227/aw6b-tg17"
UAMS = "Iyer et al., Sci Rep 13:20615, doi:10.6084/m9.figshare.23849127"
ACCENTS = "Weinberger, Speech Accent Archive, George Mason University, accent.gmu.edu"
# For each audio model: its task, the folder of its cohort, and what its command takes.
AUDIO = {
    "reading": (
        "reading",
        "reading",
        [
            *("--label", "status", "--language", "it", "--credit", f"{ITALIAN}; CC BY 4.0"),
            "--caveat",
            "This model was tested at one clinic, in Italian. Its patients and healthy speakers "
            "were recorded under different conditions, which may flatter its figures.",
        ],
    ),
    "reading-en": (
        "reading",
        "sounds/accents",
        [
            *("--all-healthy", "--language", "en", "--credit", f"{ACCENTS}; CC BY-NC-SA"),
            "--caveat",
            "Its volunteers read another text than the page's, and their health is unknown.",
        ],
    ),
    "vowel": (
        "vowel",
        "vowels",
        ["--label", "status", "--site", "site", "--credit", f"{UAMS}; {ITALIAN}; both CC BY 4.0"],
    ),
}


def run_apart(package: str, *arguments: object) -> int:
    return subprocess.call([sys.executable, "-m", package, *map(str, arguments)])


def audio_arguments(name: str, tables: Path, run: Callable[..., int]) -> list[object]:
    if "VOICESCREEN_DATA" not in os.environ:
        sys.exit(f"The {name} model needs the audio cohorts: set VOICESCREEN_DATA.")
    task, folder, options = AUDIO[name]
    manifest = Path(os.environ["VOICESCREEN_DATA"], folder, "recordings.csv")
    table = tables / name / "measures.csv"
    table.parent.mkdir(parents=True, exist_ok=True)
    if run("voicescreen", "measure", manifest, "--task", task, "-o", table) not in (0, 3):
        sys.exit(1)
    measured = pl.read_csv(table, infer_schema=False)
    if "voices" in measured and "unchecked" in measured["voices"]:
        sys.exit(f"The {name} model needs the segmentation model.")
    if name == "reading-en":
        table = table.with_name("native.csv")
        measured.filter(first_language="english").write_csv(table)
    return [table, "--speaker", "speaker", *options, "--notes", MODELS / name / "notes.md"]


def rebuild(name: str, out: Path, tables: Path | None, run: Callable[..., int] = run_apart) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        arguments: list[object] = ["adapt", MODELS / "reading"] if name == "reading-en" else ["fit"]
        if name == "oxford-pitch":
            arguments += ["--keep", 2]
        elif name in AUDIO:
            arguments += audio_arguments(name, tables or Path(scratch, "tables"), run)
        if run("voicescreen_training", *arguments, "--out", fitted := Path(scratch, name)):
            sys.exit(1)
        # Only what is served is kept: the predictions name speakers.
        (out / name).mkdir(parents=True, exist_ok=True)
        for stale in (out / name).glob("*.png"):
            stale.unlink()
        for file in (fitted / "model.json", fitted / "card.md", *fitted.glob("*.png")):
            shutil.copy(file, out / name)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(NAMES)}")
    parser.add_argument("--out", type=Path, default=MODELS)
    parser.add_argument("--tables", type=Path, help="keep the measures of the audio cohorts here")
    given = parser.parse_args()
    if unknown := set(given.names) - set(NAMES):
        parser.error(f"there is no shipped model {unknown.pop()}")
    for each in given.names or NAMES:
        rebuild(each, given.out, given.tables)
