"""Keeping text in a CSV file from running as a spreadsheet's formula, and undoing that."""

import polars as pl

# A spreadsheet may also start a new cell after a semicolon, a tab or a line end.
_CELL_START = r"(^|[;\t\r\n])"
_FORMULA = r"('*\s*[=+\-@])"  # with any apostrophes, so that undoing takes only ours
_ESCAPED_NUMBER = r"^'(-\d+(?:[.,]\d+)?)$"  # such as a label of -1, which is no formula


def defused(frame: pl.DataFrame) -> pl.DataFrame:
    texts, formula = pl.col(pl.String), _CELL_START + _FORMULA
    # Far quicker than replacing, and many columns hold one text throughout.
    if not frame.select(texts.unique().str.contains(formula).any()).to_numpy().any():
        return frame
    return frame.with_columns(
        texts.str.replace_all(formula, "$1'$2").str.replace(_ESCAPED_NUMBER, "$1")
    )


def restored(text: pl.Expr) -> pl.Expr:
    return text.str.replace_all(f"{_CELL_START}'{_FORMULA}", "$1$2")
