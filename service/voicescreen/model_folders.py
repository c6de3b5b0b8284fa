"""Where model folders are found."""

import os
from pathlib import Path

from voicescreen.errors import ModelError
from voicescreen.model_file import FILE_NAME

DEFAULT_MODEL = "oxford"

_PACKAGE = Path(__file__).parent
# A wheel carries the models inside the package; a checkout keeps them at its top.
_SHIPPED = (
    _PACKAGE / "shipped" if (_PACKAGE / "shipped").is_dir() else _PACKAGE.parents[1] / "models"
)


def shipped_folders() -> dict[str, Path]:
    return folders_in(_SHIPPED)


def folders_in(directory: Path) -> dict[str, Path]:
    """The models in one model's folder, or in a folder of such folders, by name."""
    if not directory.is_dir():
        raise ModelError(f"{directory} is not a folder. Name one that holds a {FILE_NAME}.")
    if (directory / FILE_NAME).exists():
        return {name_of(directory): directory}
    # A folder that has lost its model file but kept its card must fail, not vanish.
    folders = {
        child.name: child
        for child in sorted(directory.iterdir())
        if (child / FILE_NAME).exists() or (child / "card.md").exists()
    }
    if not folders:
        raise ModelError(
            f"There is no {FILE_NAME} in {directory} or in its folders. "
            "Name a folder that `voicescreen-train fit --out` wrote."
        )
    return folders


def name_of(folder: Path) -> str:
    # Not `resolve`: a link such as models/current keeps its own name.
    return Path(os.path.abspath(folder)).name  # noqa: PTH100


def find_folder(name_or_folder: str | os.PathLike[str]) -> Path:
    shipped = shipped_folders()
    if isinstance(name_or_folder, str) and name_or_folder in shipped:
        folder, local = shipped[name_or_folder], Path(name_or_folder)
        if (local / FILE_NAME).exists() and not local.samefile(folder):
            raise ModelError(
                f"{name_or_folder!r} names both a shipped model and a folder here. "
                f"Say ./{name_or_folder} for yours, or {folder} for the shipped one."
            )
        return folder
    path = Path(name_or_folder)
    if not path.exists():
        raise ModelError(
            f"There is no model {str(path)!r}. Name one of {', '.join(shipped)}, "
            f"or a folder that holds a {FILE_NAME}."
        )
    return path.parent if path.is_file() and path.name == FILE_NAME else path
