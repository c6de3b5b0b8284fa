"""Output files that appear whole or not at all."""

import io
import os
import re
import shutil
import sys
import tempfile
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from itertools import count
from pathlib import Path

from filelock import SoftFileLock

from voicescreen.common.terminal import tell
from voicescreen.errors import InputError

KEPT = "replaced"
STANDARD_INPUT = Path("-")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a draft path, which takes the place of `path` once the block has succeeded."""
    target = path.resolve()  # a link stays, and what it leads to is replaced
    if target.exists() and not target.is_file():
        raise InputError(f"{path} is a folder or a device. Name a file to write.")
    if target.exists() and not os.access(target, os.W_OK):
        raise InputError(f"{path} is read-only. Choose another name for the output.")
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".voicescreen-") as folder:
        draft = Path(folder, path.name)
        yield draft
        if target.exists():
            _keep_access(target, draft)
        draft.replace(target)


def _keep_access(old: Path, new: Path) -> None:
    if sys.platform != "win32":
        with suppress(PermissionError):  # only its members may give a file to a group
            os.chown(new, old.stat().st_uid if os.geteuid() == 0 else -1, old.stat().st_gid)
    shutil.copymode(old, new)


def read_whole(path: Path) -> bytes:
    return sys.stdin.buffer.read() if path == STANDARD_INPUT else path.read_bytes()


def rereadable(path: Path) -> Path | bytes:
    """A pipe cannot be read twice, so its content stands in for it."""
    return path if path != STANDARD_INPUT and path.is_file() else read_whole(path)


def write_folder(folder: Path, files: Mapping[str, bytes | None]) -> None:
    """Write files that belong together. One whose content is None must no longer be there.

    If that changes an earlier file, the whole earlier set is kept, and the user is told where.
    """
    folder.mkdir(parents=True, exist_ok=True)
    with SoftFileLock(folder / ".voicescreen.lock"):  # two runs take turns
        if kept := _write_keeping(folder, files):
            tell(f"The files that were in {folder} before are kept in {kept}.")


def _write_keeping(folder: Path, files: Mapping[str, bytes | None]) -> Path | None:
    earlier = [name for name in files if (folder / name).is_file()]
    kept = None
    with ExitStack() as drafts:  # no file is replaced until all are written
        for name, content in files.items():
            if content is not None:
                drafts.enter_context(replacing(folder / name)).write_bytes(content)
        if any((folder / name).read_bytes() != files[name] for name in earlier):
            kept = next(each for n in count(1) if not (each := folder / KEPT / str(n)).exists())
            for name in earlier:
                (kept / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy2(folder / name, kept / name)
    for name in earlier:
        if files[name] is None:
            (folder / name).unlink()
    return kept


def protect_inputs(inputs: Iterable[Path], outputs: Iterable[Path]) -> None:
    """Refuse to write over a file that is being read, under whatever name or link."""
    existing = [output for output in outputs if output.exists()]
    for source in inputs:
        if source != STANDARD_INPUT and not source.exists():
            continue
        read = os.fstat(0) if source == STANDARD_INPUT else source.stat()
        for output in existing:
            if os.path.samestat(output.stat(), read):
                raise InputError(f"{output} is also an input. Choose another name for the output.")


def without_dates(archive: io.BytesIO, member: str) -> bytes:
    """A zip file with the times in one member fixed. Those before it are not packed again."""
    with zipfile.ZipFile(archive, "a") as packed:
        start = packed.filelist.index(packed.getinfo(member))
        rest = [(info, packed.read(info)) for info in packed.filelist[start:]]
        packed.start_dir, packed.filelist[start:] = rest[0][0].header_offset, []
        for info, content in rest:
            if packed.NameToInfo.pop(info.filename).filename == member:
                content = re.sub(rb"[\d-]{10}T[\d:]{8}Z", b"2000-01-01T00:00:00Z", content)
            packed.writestr(info, content)
    return archive.getvalue()


def path_text(path: Path) -> str:
    """A path as text that can be written anywhere, even if its bytes are not UTF-8."""
    return os.fsencode(path).decode(errors="replace")
