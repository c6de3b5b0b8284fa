"""The errors that users can mend. Each names the place, the cause and the remedy."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Problem:
    """One fault in the input. `field` is the measure, column or file that holds it."""

    code: str
    message: str
    field: str | None = None
    context: Mapping[str, object] | None = None
    """Facts from the message, for a program that words it in its own way."""


class VoicescreenError(Exception):
    """Base class: the command line prints it, and HTTP turns it into a `detail` list."""

    code = "error"

    def __init__(self, message: str, problems: Sequence[Problem] = ()) -> None:
        super().__init__(message)
        self.problems = list(problems) or [Problem(self.code, message)]


class InputError(VoicescreenError, ValueError):
    """Measures, a table, a recording or an option that cannot be used."""

    code = "invalid_input"

    @classmethod
    def of(cls, problems: Sequence[Problem]) -> "InputError":
        return cls(" ".join(problem.message for problem in problems), problems)


class TooLargeError(InputError):
    """Input past a stated limit."""

    code = "too_large"


class ModelError(VoicescreenError):
    """A model that is missing, damaged or written in a newer format."""

    code = "bad_model"


class NotInstalledError(VoicescreenError):
    """The work needs an optional extra that is not installed."""

    code = "not_installed"
