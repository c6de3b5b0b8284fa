"""The look that every figure shares. Nothing here touches pyplot or chooses a backend.

Build a `Figure` inside `calm_style()`, and render it with `to_image`.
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
    "pdf.fonttype": 42,  # journals refuse the default, Type 3
    "savefig.dpi": 160,
    "svg.hashsalt": "voicescreen",  # or its ids are random
    "text.color": INK,
    "text.parse_math": False,  # a column may be called "cost in $ or $k"
    "xtick.color": GREY,
    "xtick.labelcolor": INK,
    "ytick.color": GREY,
    "ytick.labelcolor": INK,
}
_UNDATED = {"png": {"Software": None}, "svg": {"Date": None}, "pdf": {"CreationDate": None}}


@contextmanager
def calm_style() -> Iterator[None]:
    """Draw in the project's style, whatever the user's matplotlibrc says. Also a decorator."""
    with matplotlib.style.context(_STYLE, after_reset=True):
        yield


def to_image(figure: Figure, kind: str = "png") -> bytes:
    """Render a figure. The same figure always gives the same bytes."""
    image = io.BytesIO()
    # Ticks are made while rendering, so the style is needed here too.
    with calm_style(), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")  # names in other scripts
        figure.savefig(image, format=kind, metadata=_UNDATED[kind])
    return image.getvalue()


def short(name: str) -> str:
    return name if len(name) <= 32 else f"{name[:31]}…"


def data_uri(png: bytes) -> str:
    """An image address that holds the image itself, for pages that must stand alone."""
    return "data:image/png;base64," + base64.b64encode(png).decode("ascii")
