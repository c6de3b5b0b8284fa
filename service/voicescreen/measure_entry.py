"""What the catalogue knows about one measure."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Measure:
    """A known measure. `lowest` and `highest` bound what a voice can give, not what is usual."""

    name: str
    label: str
    """A short plain name in lower case, which fits into "mainly because <label> is high"."""
    meaning: str
    unit: str
    family: str
    lowest: float
    highest: float
    spellings: tuple[str, ...] = ()
    wrong_units: tuple[tuple[str, float], ...] = ()
    """Units that it is often sent in by mistake, each with the factor that converts it back."""
    zero_is_missing: bool = False
    """No voice gives exactly 0, so a 0 is a placeholder for a failed measurement."""
    not_above: str | None = None
    """Another measure that this one can never exceed."""

    @property
    def plain_unit(self) -> str | None:
        """For a logarithm, the unit of 2 to its power, which is how people are shown it."""
        return self.unit.partition("log2 of ")[2] or None
