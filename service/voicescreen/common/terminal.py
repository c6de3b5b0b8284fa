"""What the commands share: exit codes, and messages in place of tracebacks."""

import functools
import re
import signal
import sys
from collections.abc import Callable
from typing import ParamSpec

import typer

from voicescreen.errors import VoicescreenError

FAILED = 1
SOME_REJECTED = 3  # 2 is taken by usage errors

Arguments = ParamSpec("Arguments")

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """Keep users' text from acting on the terminal."""
    return _CONTROL.sub(" ", text)


def tell(message: str) -> None:
    """Write one line for the user, apart from the results on standard output."""
    print(printable(message), file=sys.stderr)


def reporting_errors(command: Callable[Arguments, None]) -> Callable[Arguments, None]:
    @functools.wraps(command)
    def run(*args: Arguments.args, **kwargs: Arguments.kwargs) -> None:
        # Leave by an exception, so that drafts are removed and workers are stopped.
        signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
        try:
            command(*args, **kwargs)
        except VoicescreenError as error:
            for problem in error.problems:
                tell(f"Error: {problem.message}")
            raise typer.Exit(FAILED) from None
        except BrokenPipeError:
            raise  # the reader has gone, as with `| head`; typer ends quietly
        except OSError as error:
            place = f"{error.filename}: " if error.filename else ""
            tell(f"Error: {place}{error.strerror or error}. Check the path and its permissions.")
            raise typer.Exit(FAILED) from None

    return run
