"""Reading and writing whole files, with errors that name the file."""

import os
import threading
from pathlib import Path

from inklay.core.errors import InputError, OutputError

StrPath = str | os.PathLike[str]

MAX_FILE_BYTES = 1 << 30
WRITING = threading.RLock()  # held while a draft is on the disk


def read_bytes(path: StrPath, *, limit: int = MAX_FILE_BYTES) -> bytes:
    """Return a file's content, refusing one that is empty or larger than `limit` bytes."""
    file = Path(path)
    try:
        if file.stat().st_size > limit:
            raise InputError(f"{file}: larger than {limit >> 20} MB; split it or save it smaller")
        data = file.read_bytes()
    except OSError as error:
        raise InputError(f"{file}: cannot read it ({error.strerror}); check the path") from error
    if not data:
        raise InputError(f"{file}: the file is empty; save or copy it again")
    return data


def write_atomically(path: StrPath, data: bytes) -> None:
    """Write `data`, making missing folders; the file ends up whole or stays as it was."""
    file = Path(path)
    draft = file.with_name(f".inklay-{os.urandom(6).hex()}.part")
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        with WRITING:
            try:
                draft.write_bytes(data)
                draft.replace(file)
            finally:
                draft.unlink(missing_ok=True)
    except OSError as error:
        raise OutputError(
            f"{file}: cannot write it ({error.strerror}); choose another place or free some space"
        ) from error


def numbered(path: Path, index: int, count: int) -> Path:
    """Return the file for one of `count` pages: `NAME-1.EXT` and so on where there are several."""
    return path.with_stem(f"{path.stem}-{index + 1}") if count > 1 else path
