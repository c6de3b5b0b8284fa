"""How a recording was made. These are covariates, never measures."""

from dataclasses import dataclass, fields


@dataclass(frozen=True, slots=True)
class Equipment:
    sample_rate_hz: int
    codec: str
    noise_floor_db: float
    """Relative to full scale."""


EQUIPMENT_COLUMNS = tuple(each.name for each in fields(Equipment))
