"""Running a job for each of many notes, on all cores. One bad note does not stop the others."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import cv2

from inklay.core.errors import InklayError, InputError, UsageError
from inklay.formats.documents import NOTE_SUFFIXES, is_note
from inklay.jobs import Job, Outcome

MAX_WORKERS = 8  # each holds a note in memory


def jobs_for(
    paths: Sequence[Path], output: Path | None, plan: Path | None, side_output: Path | None
) -> list[Job]:
    """Return a job for each note that is named or lies in a named folder."""
    sources = list(dict.fromkeys(file for path in paths for file in _notes_in(path)))
    many = len(paths) > 1 or paths[0].is_dir()
    for folder in (output, side_output) if many else ():
        if folder and (folder.is_file() or folder.suffix.lower() in (*NOTE_SUFFIXES, ".json")):
            raise UsageError(f"{folder}: several notes need a folder here, not a file")
    claims = _Claims(sources)
    return [Job(s, output, plan, side_output, many, partial(claims.claim, s)) for s in sources]


def run_all(jobs: list[Job], run: Callable[[Job], Outcome]) -> Iterator[Outcome | InklayError]:
    """Yield each job's outcome or error, in order."""

    def attempt(job: Job) -> Outcome | InklayError:
        try:
            return run(job)
        except InklayError as error:
            return error.with_traceback(None)

    cores = cv2.getNumThreads()
    workers = min(cores, len(jobs), MAX_WORKERS)
    if workers == 1:
        yield from map(attempt, jobs)
        return
    cv2.setNumThreads(cores // workers)  # the networks follow this setting too
    pool = ThreadPoolExecutor(workers)
    try:
        yield from pool.map(attempt, jobs)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
        cv2.setNumThreads(cores)


def _notes_in(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    notes = [
        file
        for file in sorted(path.iterdir())
        if file.is_file()
        and is_note(file)
        and not file.name.startswith(".")
        and ".tidy." not in file.name
        and ".tidy-" not in file.name
    ]
    if not notes:
        raise InputError(f"{path}: holds no notes; give a folder of pictures, PDFs or drawings")
    return notes


class _Claims:
    """Keeps a run from writing over one of its notes, or twice to one file."""

    def __init__(self, sources: list[Path]) -> None:
        self._owners: dict[str, Path | None] = {_key(source): None for source in sources}
        self._lock = threading.Lock()

    def claim(self, source: Path, file: Path) -> None:
        with self._lock:
            if (key := _key(file)) not in self._owners:
                self._owners[key] = source
                return
        owner = self._owners[key]
        taken = f"is also written for {owner}" if owner else "is one of the notes"
        raise UsageError(f"{source}: {file} {taken}; rename one, or choose another folder")


def _key(path: Path) -> str:
    return os.path.normcase(path.resolve())
