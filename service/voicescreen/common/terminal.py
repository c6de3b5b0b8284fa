"""What the commands share: exit codes, and messages in place of tracebacks."""

import functools
import io
import os
import re
import signal
import sys
from collections.abc import Callable
from typing import ParamSpec

import typer

from voicescreen.common.garbage import collect_seldom
from voicescreen.errors import VoicescreenError

FAILED = 1
SOME_REJECTED = 3  # 2 is taken by usage errors

Arguments = ParamSpec("Arguments")

_STOPS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
_FULL = re.compile("No space left|quota exceeded|File too large|not enough space")
_MAKE_ROOM = "Nothing was written. Free some space, or write to another disk."
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """Keep users' text from acting on the terminal."""
    return _CONTROL.sub(" ", text)


def tell(message: str) -> None:
    """Write one line for the user, apart from the results on standard output."""
    print(printable(message), file=sys.stderr)


def _leave(number: int, _: object) -> None:
    for stop in _STOPS:  # a closing terminal hangs up twice, and the tidying must go on
        signal.signal(stop, signal.SIG_IGN)
    sys.exit(128 + number)


def reporting_errors(command: Callable[Arguments, None]) -> Callable[Arguments, None]:
    @functools.wraps(command)
    def run(*args: Arguments.args, **kwargs: Arguments.kwargs) -> None:
        collect_seldom()
        # A file such as signal.py in the working directory must not reach the processes we start.
        os.environ.setdefault("PYTHONSAFEPATH", "1")
        if isinstance(sys.stdout, io.TextIOWrapper):  # which may be in a narrow code page
            sys.stdout.reconfigure(errors="backslashreplace")
        # Leave by an exception, so that drafts are removed and workers are stopped.
        for stop in _STOPS:
            if signal.getsignal(stop) != signal.SIG_IGN:  # as under nohup
                signal.signal(stop, _leave)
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
            cause, remedy = error.strerror or str(error), "Check the path and its permissions."
            if _FULL.search(cause):
                remedy = _MAKE_ROOM
            tell(f"Error: {place}{cause}. {remedy}")
            raise typer.Exit(FAILED) from None
        except BaseException as panic:  # how libraries that are written in Rust meet a full disk
            if not (full := _FULL.search(str(panic))):
                raise
            tell(f"Error: {full[0]}. {_MAKE_ROOM}")
            raise typer.Exit(FAILED) from None

    return run
