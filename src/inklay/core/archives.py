"""ZIP files."""

import io
import zipfile
from collections.abc import Iterable


def encode_zip(files: Iterable[tuple[str, bytes]]) -> bytes:
    """Return a ZIP file without the time of day, so that the same content gives the same bytes."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in files:
            entry = zipfile.ZipInfo(name)
            entry.external_attr = 0o644 << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED, compresslevel=1)
    return buffer.getvalue()
