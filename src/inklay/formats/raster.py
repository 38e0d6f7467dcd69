"""JPEG, PNG, WebP, TIFF, BMP, AVIF and HEIC, through Pillow."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from PIL import Image, ImageCms, ImageOps, UnidentifiedImageError

from inklay.core.errors import InputError, OutputError
from inklay.core.page import DEFAULT_DPI, Document, Page, check_size, page_name, too_large

# Naming the decoders keeps Pillow from handing a stranger's file to Ghostscript.
DECODERS = ("JPEG", "PNG", "WEBP", "TIFF", "BMP", "GIF", "AVIF")
HEIC_BRANDS = (b"heic", b"heix", b"heim", b"heis", b"hevc", b"hevx", b"mif1", b"msf1")
ENCODERS: dict[str, dict[str, Any]] = {
    ".png": {"format": "PNG", "compress_level": 2},
    ".jpg": {"format": "JPEG", "quality": 93, "subsampling": 0},
    ".jpeg": {"format": "JPEG", "quality": 93, "subsampling": 0},
    ".webp": {"format": "WEBP", "quality": 93, "method": 2},
}
MAX_WEBP_SIDE = 16_383
DARK_PAPER = (24, 24, 27)
SCAN_DPI = (100, 2400)  # cameras and screens write 72 or 96, whatever the paper
TIFF_SUBFILE_TYPE = 254  # its lowest bit marks a thumbnail


def open_raster(data: bytes, name: str) -> Document:
    """Open a picture file. Only a TIFF has several pages; other extra frames are previews."""
    decoders: tuple[str, ...] = DECODERS
    if data[4:8] == b"ftyp" and data[8:12] in HEIC_BRANDS:
        import pillow_heif

        pillow_heif.register_heif_opener()
        decoders += ("HEIF",)
    with _decoding(name):
        image = Image.open(io.BytesIO(data), formats=decoders)
        frames = _tiff_pages(image) if image.format == "TIFF" else [image.tell()]
    if len(frames) == 1 and image.format != "TIFF":
        check_size(name, *image.size)  # before any network is opened

    def load(index: int) -> Page:
        with _decoding(name):
            frame = Image.open(io.BytesIO(data), formats=decoders)
            frame.seek(frames[index])
        return page_of(frame, page_name(name, index, len(frames)), own=True)

    return Document(name, len(frames), load)


def page_of(image: Image.Image, name: str, *, own: bool = False) -> Page:
    """Return `image` as a viewer shows it. Unless it is our `own`, it stays untouched."""
    check_size(name, *image.size)
    with _decoding(name):
        image = image if own else image.copy()
        ImageOps.exif_transpose(image, in_place=True)
        profile, dpi = image.info.get("icc_profile"), float(image.info.get("dpi", (0,))[0])
        image = _eight_bit(image)
        alpha = image.convert("RGBA").getchannel("A") if image.has_transparency_data else None
        picture = _srgb(image, profile)
        if alpha:
            paper = Image.new("RGB", picture.size, _paper_behind(picture, alpha))
            picture = Image.composite(picture, paper, alpha)
    # A photo's place and time must not reach the output. WebP's reader needs its frame's clock.
    picture.info = {key: value for key, value in picture.info.items() if key == "timestamp"}
    return Page(name, picture, dpi if SCAN_DPI[0] <= dpi <= SCAN_DPI[1] else DEFAULT_DPI)


def encode_picture(
    picture: Image.Image, suffix: str, name: str = "the picture", dpi: float = 0
) -> bytes:
    """Return the bytes of a file with one of the suffixes in `ENCODERS`."""
    buffer, options = io.BytesIO(), dict(ENCODERS[suffix.lower()])
    if dpi:
        options["dpi"] = dpi, dpi
    if options["format"] == "WEBP" and max(picture.size) > MAX_WEBP_SIDE:  # a long phone page
        picture = ImageOps.contain(picture, (MAX_WEBP_SIDE, MAX_WEBP_SIDE))
    try:
        picture.save(buffer, **options)
    except (OSError, ValueError) as error:
        raise OutputError(f"{name}: cannot encode it ({error}); write a .png") from error
    return buffer.getvalue()


@contextmanager
def _decoding(name: str) -> Iterator[None]:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about odd metadata, and sizes that we check ourselves
            yield
    except Image.DecompressionBombError as error:
        raise too_large(name) from error
    except UnidentifiedImageError as error:
        raise InputError(
            f"{name}: not a picture or other note that inklay reads; save it as JPEG, PNG or PDF"
        ) from error
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError, TypeError) as error:
        raise InputError(
            f"{name}: the picture is damaged or cut off ({error}); save or copy it again"
        ) from error


def _tiff_pages(image: Any) -> list[int]:
    pages = []
    for frame in range(image.n_frames):
        image.seek(frame)
        if not image.tag_v2.get(TIFF_SUBFILE_TYPE, 0) & 1:
            pages.append(frame)
    return pages or [0]


def _eight_bit(image: Image.Image) -> Image.Image:
    """Scale deep grey pictures down; Pillow's own conversion would clip them."""
    if not image.mode.startswith(("I", "F")):
        return image
    values = np.nan_to_num(np.asarray(image, np.float32))
    white = next((top for top in (1, 255, 4095) if values.max() <= top), 65535)
    return Image.fromarray((values * (255 / white)).round().clip(0, 255).astype(np.uint8))


def _srgb(image: Image.Image, profile: bytes | None) -> Image.Image:
    if image.mode not in ("RGB", "CMYK"):
        image = image.convert("RGBA" if image.mode == "P" else image.mode).convert("RGB")
    if profile:
        try:
            target = ImageCms.createProfile("sRGB")
            converted = ImageCms.profileToProfile(
                image, io.BytesIO(profile), target, outputMode="RGB"
            )
            return converted or image
        except ImageCms.PyCMSError:
            pass  # viewers also show a picture whose profile is broken or made for another mode
    return image if image.mode == "RGB" else image.convert("RGB")


def _paper_behind(picture: Image.Image, alpha: Image.Image) -> tuple[int, int, int]:
    """Return white, unless the ink on the transparent page was made for a dark one."""
    solid = alpha.point(lambda value: 255 * (value > 127))
    if solid.histogram()[255] > 0.5 * alpha.width * alpha.height:
        return 255, 255, 255
    greys = picture.convert("L").histogram(solid)
    return DARK_PAPER if sum(greys[215:]) > 8 * sum(greys[:110]) + sum(greys) / 4 else (255,) * 3
