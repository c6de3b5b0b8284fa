"""The look that every figure shares. Nothing here touches pyplot or chooses a backend.

Build a `Figure` inside `calm_style()`, and render it with `to_png`.
"""

import base64
import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import matplotlib.style
from matplotlib.figure import Figure

# Blue and orange stay apart under the common colour-vision deficiencies.
BLUE = "#2a6496"
ORANGE = "#c8641b"
TEAL = "#3f9c8f"
GREY = "#8a949e"
PALE = "#e3e7eb"
INK = "#1f2933"

_STYLE = {
    "axes.axisbelow": True,
    "axes.edgecolor": GREY,
    "axes.labelcolor": INK,
    "axes.prop_cycle": f"cycler('color', {[BLUE, ORANGE, TEAL, GREY]})",
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 10.5,
    "axes.titleweight": "bold",
    "figure.constrained_layout.use": True,
    "font.size": 9.5,
    "grid.color": PALE,
    "legend.frameon": False,
    "savefig.dpi": 160,
    "text.color": INK,
    "text.parse_math": False,  # a column may be called "cost in $ or $k"
    "xtick.color": GREY,
    "xtick.labelcolor": INK,
    "ytick.color": GREY,
    "ytick.labelcolor": INK,
}


@contextmanager
def calm_style() -> Iterator[None]:
    """Draw in the project's style, whatever the user's matplotlibrc says. Also a decorator."""
    with matplotlib.style.context(_STYLE, after_reset=True):
        yield


def to_png(figure: Figure) -> bytes:
    """Render a figure. The same figure always gives the same bytes."""
    image = io.BytesIO()
    # Ticks are made while rendering, so the style is needed here too.
    with calm_style(), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")  # names in other scripts
        figure.savefig(image, format="png", metadata={"Software": None})
    return image.getvalue()


def data_uri(png: bytes) -> str:
    """An image address that holds the image itself, for pages that must stand alone."""
    return "data:image/png;base64," + base64.b64encode(png).decode("ascii")
