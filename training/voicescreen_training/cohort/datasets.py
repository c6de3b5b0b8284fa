"""The public Oxford table: from VOICESCREEN_DATA, or downloaded once."""

from pathlib import Path

import pooch

from voicescreen.errors import InputError
from voicescreen.settings import Environment

OXFORD_PATH = "oxford/parkinsons.data"
OXFORD_URL = "https://archive.ics.uci.edu/ml/machine-learning-databases/parkinsons/parkinsons.data"
OXFORD_SHA256 = "a36116c2deac07895b79ce97a2f99a1b3720ac4892995ff5c3b9ccb397ed2bc5"
OXFORD_SPEAKER, OXFORD_LABEL = "name", "status"
OXFORD_CREDIT = (
    "Little, Parkinsons, UCI Machine Learning Repository, doi:10.24432/C59C74, CC BY 4.0"
)


class DataSettings(Environment):
    data: Path | None = None
    oxford_url: str = OXFORD_URL


def oxford_table() -> Path:
    settings = DataSettings.read()
    if settings.data and (settings.data / OXFORD_PATH).is_file():
        return settings.data / OXFORD_PATH
    return download(settings.oxford_url, OXFORD_SHA256, pooch.os_cache("voicescreen") / OXFORD_PATH)


def download(url: str, sha256: str, target: Path) -> Path:
    """Fetch `url` unless `target` already has that checksum."""
    try:
        return Path(pooch.retrieve(url, f"sha256:{sha256}", target.name, target.parent))
    except (OSError, ValueError) as error:
        cause = "it could not be reached" if isinstance(error, OSError) else "its checksum is wrong"
        raise InputError(
            f"The table could not be taken from {url}: {cause}. Fetch it another way and save it "
            f"as {target}, or as {OXFORD_PATH} in the folder that VOICESCREEN_DATA names."
        ) from None
