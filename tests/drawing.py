"""Rendering takes much of a fit's time, so figures are built, but rendered only on request."""

from contextlib import contextmanager

import pytest
from matplotlib.figure import Figure

_SAVEFIG = Figure.savefig


@contextmanager
def drawing(is_wanted=True):
    def undrawn(_figure, file, **_options):
        file.write(b"undrawn")

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Figure, "savefig", _SAVEFIG if is_wanted else undrawn)
        yield
