"""PDF: each page is read as a picture, and pictures are written as pages."""

import io
import math
import threading
from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any

from PIL.Image import Image

from inklay.core.errors import InputError
from inklay.core.page import Document, Page, check_size, page_name
from inklay.core.plan import Box
from inklay.formats.pdf_text import TextLayer
from inklay.formats.raster import encode_picture

POINTS_PER_INCH = 72
# A drawn page has no pixels of its own. This is A4 at 200 dpi, and suits a poster as well.
DRAWN_PAGE_PIXELS = 3_900_000
MAX_SCAN_PIXELS = 60_000_000
MAX_INSET_SIDE = 3000
MAX_PAGE_POINTS = 14_400  # Acrobat cuts a longer page off
_PDFIUM = threading.Lock()  # the library must not be entered by two threads


@dataclass(frozen=True)
class SearchablePage:
    """A page to write, with what its lines of writing say and where they are, in its pixels."""

    page: Page
    lines: Sequence[tuple[str, Box]] = ()
    bookmark: str = ""


@dataclass(frozen=True)
class _Jpeg:
    """A picture that ReportLab embeds as it is. Its own reader would decode it, and hold on."""

    name: str  # ReportLab tells pictures apart by their repr
    data: bytes = field(repr=False)

    def jpeg_fh(self) -> io.BytesIO:
        return io.BytesIO(self.data)


def is_pdf(data: bytes) -> bool:
    return b"%PDF-" in data[:1024]


def open_pdf(data: bytes, name: str) -> Document:
    import pypdfium2

    # PDFium would rebuild a cut-off file, and show its lost pages or pictures as blank.
    if b"%%EOF" not in data.rstrip(b"\0")[-4096:]:
        raise InputError(f"{name}: the PDF is cut off; save or copy it again")
    try:
        with _PDFIUM:
            document = pypdfium2.PdfDocument(data)
            count = len(document)
            document.close()
    except pypdfium2.PdfiumError as error:
        if error.err_code == pypdfium2.raw.FPDF_ERR_PASSWORD:
            raise InputError(f"{name}: the PDF needs a password; save an unlocked copy") from error
        raise InputError(f"{name}: the PDF is damaged; save or copy it again") from error

    def load(index: int) -> Page:
        label = page_name(name, index, count)
        try:
            # An open document would keep the pictures of every page that it has drawn.
            with _PDFIUM, closing(pypdfium2.PdfDocument(data)) as opened:
                opened.init_forms()  # or filled-in fields would not be drawn
                page = opened[index]
                scale = _pixels_per_point(page, pypdfium2.raw.FPDF_PAGEOBJ_IMAGE)
                check_size(label, *(round(side * scale) for side in page.get_size()))
                # The renderer rounds sizes up, which would add a pixel to an exact fit.
                with closing(page.render(scale=scale * (1 - 1e-5))) as bitmap:
                    picture = bitmap.to_pil().convert("RGB")
        except pypdfium2.PdfiumError as error:
            raise InputError(f"{label}: the page is damaged; save or copy it again") from error
        return Page(label, picture, dpi=scale * POINTS_PER_INCH)

    return Document(name, count, load)


def first_page_picture(data: bytes, width: float) -> Image | None:
    """Return a small PDF, such as a formula, on transparency; None if it cannot be drawn."""
    import pypdfium2

    try:
        with _PDFIUM, closing(pypdfium2.PdfDocument(data)) as opened:
            across, down = opened[0].get_size()
            scale = min(max(width, 1) / across, MAX_INSET_SIDE / max(across, down))
            with closing(opened[0].render(scale=scale, fill_color=(255, 255, 255, 0))) as bitmap:
                picture: Image = bitmap.to_pil().convert("RGBA")
    except pypdfium2.PdfiumError, ValueError, ZeroDivisionError:
        return None
    return picture


def _pixels_per_point(page: Any, image_type: int) -> float:
    """Return a scan's own resolution, or one that suits a drawn page."""
    page_area = max(math.prod(page.get_size()), 1)
    drawn = math.sqrt(DRAWN_PAGE_PIXELS / page_area)
    objects = list(page.get_objects(max_depth=1))
    for scan in (item for item in objects if item.type == image_type):
        left, bottom, right, top = scan.get_bounds()
        if (area := (right - left) * (top - bottom)) > 0.5 * page_area:
            own = math.sqrt(math.prod(scan.get_px_size()) / area)
            wanted = own if len(objects) == 1 else max(own, drawn)
            return min(wanted, math.sqrt(MAX_SCAN_PIXELS / page_area))
    return drawn


def encode_pdf(pages: Iterable[Page | SearchablePage], title: str = "Tidied note") -> bytes:
    """Return a PDF with a picture to a page. Only the compressed pages stay in memory."""
    from reportlab import rl_config
    from reportlab.pdfgen.canvas import Canvas

    rl_config.useA85 = 0  # it would add a quarter to each picture, slowly
    buffer = io.BytesIO()
    canvas = Canvas(buffer, invariant=True)
    canvas.setTitle(title)
    layer = TextLayer(canvas)
    for number, given in enumerate(pages):
        sheet = given if isinstance(given, SearchablePage) else SearchablePage(given)
        page = sheet.page
        scale = min(POINTS_PER_INCH / page.dpi, MAX_PAGE_POINTS / max(page.size_wh))
        width, height = (side * scale for side in page.picture.size)
        canvas.setPageSize((width, height))
        jpeg: Any = _Jpeg(f"page{number}", encode_picture(page.picture, ".jpg", page.name))
        canvas.drawImage(jpeg, 0, 0, width, height)
        for text, box in sheet.lines:
            left, top, right, bottom = (side * scale for side in box)
            layer.write(text, (left, height - bottom, right, height - top))
        if sheet.bookmark:
            canvas.bookmarkPage(f"page{number}")
            canvas.addOutlineEntry(sheet.bookmark, f"page{number}")
            canvas.showOutline()
        canvas.showPage()
    layer.finish()
    canvas.save()
    return buffer.getvalue()
