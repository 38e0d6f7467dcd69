"""Moving pictures: GIF and WebP through Pillow, MP4 through ffmpeg."""

import io
import shutil
import subprocess
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import Any

from PIL import Image

from inklay.core.errors import MissingExtraError, OutputError

Frame = tuple[Image.Image, int]  # and how many ticks it stays

FILM_SUFFIXES = (".gif", ".webp", ".mp4")
TICKS_PER_SECOND = 25
MAX_HELD_FRAMES = 900  # Pillow holds them all in memory, at up to 4 MB each
_PILLOW: dict[str, dict[str, Any]] = {
    ".gif": {"format": "GIF", "optimize": False},
    ".webp": {"format": "WEBP", "quality": 80, "method": 0},
}


def check_encoder(suffix: str, name: str) -> None:
    if suffix == ".mp4" and not shutil.which("ffmpeg"):
        raise MissingExtraError(
            f"{name}: MP4 needs ffmpeg on the PATH; install it, or write a .webp"
        )


def encode_film(frames: Iterable[Frame], suffix: str, name: str) -> bytes:
    """Return a film of frames that have one size, with even sides."""
    check_encoder(suffix, name)
    if suffix == ".mp4":
        return _mp4(frames, name)
    held = [
        (_with_palette(picture) if suffix == ".gif" else picture, ticks)
        for picture, ticks in islice(frames, MAX_HELD_FRAMES + 1)
    ]
    if len(held) > MAX_HELD_FRAMES:
        raise OutputError(f"{name}: over the limit of {MAX_HELD_FRAMES} frames; write an .mp4")
    first, *rest = (picture for picture, _ in held)
    durations = [ticks * 1000 // TICKS_PER_SECOND for _, ticks in held]
    buffer = io.BytesIO()
    first.save(
        buffer, save_all=True, append_images=rest, duration=durations, loop=0, **_PILLOW[suffix]
    )
    return buffer.getvalue()


def _with_palette(picture: Image.Image) -> Image.Image:
    """The quick method averages the paper with pale ink, so the corner's colour is put back."""
    indexed = picture.quantize(method=Image.Quantize.FASTOCTREE)
    palette, at = bytearray(indexed.getpalette() or []), 3 * indexed.crop((0, 0, 1, 1)).tobytes()[0]
    palette[at : at + 3] = picture.crop((0, 0, 1, 1)).tobytes()
    indexed.putpalette(palette)
    return indexed


def _mp4(frames: Iterable[Frame], name: str) -> bytes:
    rest = iter(frames)
    first = next(rest)
    width, height = first[0].size
    options = (
        f"-v error -f rawvideo -pix_fmt rgb24 -s {width}x{height} -r {TICKS_PER_SECOND} -i - "
        # Players take an untagged film of this size for BT.709, and ffmpeg would write BT.601.
        "-vf scale=out_color_matrix=bt709 -colorspace bt709 "
        "-pix_fmt yuv420p -preset veryfast -movflags +faststart -fflags +bitexact"
    )
    # An MP4 that starts to play at once has its index first, which a pipe does not allow.
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as log:
        file = Path(folder) / "film.mp4"
        command = ["ffmpeg", *options.split(), str(file)]
        with (
            suppress(BrokenPipeError),
            subprocess.Popen(command, stdin=subprocess.PIPE, stderr=log) as ffmpeg,
        ):
            assert ffmpeg.stdin
            for picture, ticks in chain([first], rest):
                ffmpeg.stdin.writelines([picture.tobytes()] * ticks)
        if ffmpeg.returncode:
            log.seek(0)
            cause = log.readline().decode(errors="replace").strip()
            raise OutputError(f"{name}: ffmpeg failed ({cause}); write a .webp")
        return file.read_bytes()
