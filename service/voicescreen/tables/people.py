"""Who is who. Screening and training both follow this one rule.

Two cells are one person only if they hold the same text, in whichever Unicode form. Ids that
merely look alike are never joined: they are near twins, for the user to settle.
"""

import re
from contextlib import suppress

import polars as pl

from voicescreen.tables.cells import is_missing

SPEAKER, DISPUTED = "speaker", "\0"

_OXFORD_NAME = r"^(?i)(phon_R\d+_S\d+)_\d+(?:\.\w+)?$"
_PLAIN_ID = r"^[A-Za-z]*[-_ ]?[0-9]+$"
_LOOK_ALIKES = dict(zip("авекмнорстухß", [*"abekmhopctyx", "ss"], strict=True))
_MAYBE_GARBLED = re.compile(r"[Â-ô][^\x00-\x7f]+")
_FULL_NAME = r"^\p{L}{3,}([ ,]+\p{L}{3,})+$"


def speakers_in(text: pl.Series) -> pl.Series:
    """The speaker that each cell names, or null."""
    if text.str.contains(_PLAIN_ID).all():  # most ids are, and each step below costs a pass
        return text
    text = text.str.normalize("NFC")
    return oxford_speakers(text).fill_null(text.set(is_missing(text), None))


def oxford_speakers(names: pl.Series) -> pl.Series:
    """`phon_R01_S01_3` is a recording of `phon_R01_S01`. Other names give null."""
    return names.str.extract(_OXFORD_NAME) if names.count() else names


def twin_keys(ids: pl.Series) -> pl.Series:
    """What is left of each id without letter case, accents, punctuation or padding with zeros."""
    if len(garbled := ids.str.contains(_MAYBE_GARBLED.pattern).arg_true()):
        mended = [_MAYBE_GARBLED.sub(_as_first_written, each) for each in ids.gather(garbled)]
        ids = ids.clone().scatter(garbled, mended)
    plain = ids.str.normalize("NFKD").str.to_lowercase().str.replace_many(_LOOK_ALIKES)
    plain = plain.str.replace_all(r"[\u0300-\u036f\p{Cf}]|[.,]0+$", "")
    if len(names := plain.str.contains(_FULL_NAME).arg_true()):  # a surname may come first or last
        words = plain.gather(names).str.extract_all(r"\p{L}+")
        plain = plain.scatter(names, words.list.sort().list.join(""))
    # Numbers stay apart, since 1-11 is not 11-1.
    numbered = plain.str.replace_all(r"0*(\d+)", "${1}\0")
    return numbered.str.replace_all(r"[^\p{L}\p{M}\p{N}\x00]", "")


def _as_first_written(letters: re.Match[str]) -> str:
    """Where exports in two encodings were joined, "Müller" also stands as "MÃ¼ller"."""
    with suppress(UnicodeError):
        return letters[0].encode("cp1252").decode()
    return letters[0]


def near_twins(ids: pl.Series) -> list[list[str]]:
    """Groups of these different ids that may each be one person."""
    if len(ids) < 2:
        return []
    keyed = pl.DataFrame({"id": ids, "key": twin_keys(ids)}).filter(pl.col("key").is_duplicated())
    return keyed.group_by("key", maintain_order=True).agg("id")["id"].to_list()


def agreed_details(rows: pl.DataFrame) -> pl.DataFrame:
    """A row for each speaker, in order, with the text that their rows agree on, or DISPUTED."""
    cells = pl.exclude(SPEAKER)
    agreed = pl.when(cells.min().eq_missing(cells.max())).then(cells.min())
    speakers = rows.drop_nulls(SPEAKER).group_by(SPEAKER, maintain_order=True)
    return speakers.agg(agreed.otherwise(pl.lit(DISPUTED)))
