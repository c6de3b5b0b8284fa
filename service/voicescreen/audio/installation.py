"""Whether this machine can measure audio."""

import platform
from functools import cache
from importlib.util import find_spec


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
    return f"Audio cannot be screened here, though measures and tables can: {remedy}"
