"""Whether this machine can measure audio."""

import platform
from functools import cache
from importlib import import_module
from importlib.util import find_spec

from voicescreen.errors import NotInstalledError

_NO_AUDIO = "Audio cannot be screened here, though measures and tables can"


def load_libraries() -> None:
    """Import the audio libraries, or raise `NotInstalledError`."""
    if why := why_not_installed():
        raise NotInstalledError(why)
    try:
        for library in ("av", "parselmouth"):
            import_module(library)
    except (ImportError, OSError) as error:
        raise NotInstalledError(
            f"{_NO_AUDIO}: the package {library} is installed, but does not load. "
            f'To see why, run: python -c "import {library}"'
        ) from error


@cache
def why_not_installed() -> str | None:
    """The platforms are those that the `audio` extra leaves out in pyproject.toml."""
    if find_spec("av") and find_spec("parselmouth"):
        return None
    system, machine = platform.system(), platform.machine()
    remedy = (
        "it needs the `audio` extra, which brings PyAV and Praat (GPL). "
        'In a clone of the project, run: pip install ".[audio]"'
    )
    if (system, machine) == ("Linux", "aarch64"):
        remedy = "Praat is not built for Linux on ARM. Use an x86 machine or image, or macOS."
    elif (system, machine) == ("Darwin", "arm64") and platform.release() < "23":
        remedy = "on Apple Silicon, PyAV needs macOS 14 or later."
    return f"{_NO_AUDIO}: {remedy}"
