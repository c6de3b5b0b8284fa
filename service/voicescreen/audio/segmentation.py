"""Getting pyannote's segmentation model (Plaquet and Bredin, 2023; MIT), which hears who speaks."""

import hashlib
import os
from functools import cache, lru_cache
from pathlib import Path
from time import monotonic
from typing import Any

from voicescreen.errors import NotInstalledError

FOLDER_SETTING = "VOICESCREEN_SEGMENTATION"
REPOSITORY, FILE = "onnx-community/pyannote-segmentation-3.0", "onnx/model.onnx"
_REVISION = "733a93b6473d019a773298e08cefa686894b1854"
_SHA256 = "057ee564753071c0b09b5b611648b50ac188d50846bff5f01e9f7bbf1591ea25"
_PATIENCE_SECONDS = 5
_RETRY_SECONDS = 300

HOW_TO_GET = (
    f"Let this machine reach huggingface.co once, or save {FILE} from {REPOSITORY} there in a "
    f"folder, and name that folder in {FOLDER_SETTING}."
)


def session_or_why_not() -> Any | str:
    """A failure is remembered for some minutes, or each recording would wait for the hub."""
    return _attempt(os.environ.get(FOLDER_SETTING, ""), monotonic() // _RETRY_SECONDS)


@lru_cache(maxsize=1)
def _attempt(folder: str, _period: float) -> Any | str:
    try:
        return _session(folder)
    except NotInstalledError as error:
        return str(error)


@cache
def _session(folder: str) -> Any:
    # Unless it is told so before it loads, onnxruntime reports its use to its makers.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    try:
        import onnxruntime
    except ImportError:
        raise NotInstalledError(
            "The package onnxruntime is missing, or does not load. It comes with the `audio` "
            "extra, except on an Intel Mac with macOS 12 or Python 3.14."
        ) from None
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # Praat works meanwhile, on the other cores
    return onnxruntime.InferenceSession(model_bytes(folder), options, ["CPUExecutionProvider"])


def model_bytes(folder: str = "") -> bytes:
    """From the folder, or else from the hub. The gate's limits hold for this very file."""
    if folder:
        places = [Path(folder, Path(FILE).name), Path(folder, FILE)]
        source = f"the folder that {FOLDER_SETTING} names"
    else:
        places, source = [_from_hub()], "the Hugging Face cache"
    try:
        content = next(filter(Path.exists, places), places[0]).read_bytes()
    except OSError:
        raise NotInstalledError(f"No model.onnx can be read in {source}. {HOW_TO_GET}") from None
    if hashlib.sha256(content).hexdigest() != _SHA256:
        raise NotInstalledError(
            f"The model.onnx in {source} is damaged, or is another model. Delete it. {HOW_TO_GET}"
        )
    return content


def is_at_hand() -> bool:
    return bool(os.environ.get(FOLDER_SETTING)) or _is_cached()


def _is_cached() -> bool:
    import huggingface_hub as hub

    return isinstance(hub.try_to_load_from_cache(REPOSITORY, FILE, revision=_REVISION), str)


def _from_hub() -> Path:
    try:
        import huggingface_hub as hub

        if not _is_cached():
            # A download would go on trying for longer than a request may take.
            address = hub.hf_hub_url(REPOSITORY, FILE, revision=_REVISION)
            hub.get_hf_file_metadata(address, timeout=_PATIENCE_SECONDS)
        return Path(hub.hf_hub_download(REPOSITORY, FILE, revision=_REVISION))
    except Exception as error:  # the client passes on those of the network and of the disk
        raise NotInstalledError(
            f"The segmentation model could not be fetched ({type(error).__name__}). {HOW_TO_GET}"
        ) from None
