"""What a drawing file may hold, and parsing that refuses more."""

import gzip
import io
import json
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from lxml import etree

from inklay.core.errors import InputError
from inklay.formats.json_count import element_count

MAX_UNPACKED_BYTES = 256 << 20
MAX_OBJECTS = 100_000
MAX_XML_NODES = 4 * MAX_OBJECTS
MAX_NESTING = 100
MAX_COORDINATE = 1e8

Node = Any  # an lxml element
_MALFORMED = (
    *(ValueError, TypeError, LookupError, AttributeError, ArithmeticError, RuntimeError),
    *(EOFError, OSError, zlib.error, zipfile.BadZipFile, etree.LxmlError),
)
_JSON_STRING = re.compile(rb'"(?:[^"\\]++|\\.)*+"?', re.DOTALL)
_NO_BRACKETS = bytes(set(range(256)) - set(b"[]{}"))
# Illustrator names its namespaces with entities. Any other kind can read a file or explode.
_ODD_ENTITY = re.compile(rb"""<!ENTITY(?!\s+[\w.-]+\s+("[^"&%<]{0,500}"|'[^'&%<]{0,500}')\s*>)""")


class RefusedError(Exception):
    """The cause and the remedy; `reading` adds the file's name."""


@contextmanager
def reading(name: str) -> Iterator[None]:
    """Turn whatever a malformed file raises into a one-line `InputError`."""
    try:
        with np.errstate(all="ignore"):  # what is not finite is refused by its value
            yield
    except RefusedError as error:
        raise InputError(f"{name}: {error}") from error
    except RecursionError as error:
        raise InputError(f"{name}: {too_deep()}") from error
    except _MALFORMED as error:
        cause = " ".join(str(error).split())[:100]
        raise InputError(
            f"{name}: the drawing is damaged or cut off ({cause}); save or copy it again"
        ) from error


def too_deep() -> RefusedError:
    return RefusedError(f"nested deeper than the limit of {MAX_NESTING} levels; ungroup it")


def check_count(count: float, limit: int = MAX_OBJECTS, things: str = "objects") -> None:
    if count > limit:
        raise RefusedError(f"over the limit of {limit:,} {things}; split the drawing")


def check_unpacked(size: int, limit: int | None = None) -> None:
    if size > (limit := limit or MAX_UNPACKED_BYTES):
        raise RefusedError(f"unpacks to more than the limit of {limit >> 20} MB; split it")


def check_version(program: str, version: object, newest: int) -> None:
    if (number := float(str(version))) > newest:
        raise RefusedError(
            f"{program} format version {number:g} is newer than version {newest}, which this "
            "inklay reads; upgrade inklay"
        )


def gunzip(data: bytes) -> bytes:
    # Seeking unpacks without keeping, so a bomb costs no memory.
    check_unpacked(gzip.GzipFile(fileobj=io.BytesIO(data)).seek(MAX_UNPACKED_BYTES + 1))
    return gzip.decompress(data)


def inflate(data: bytes) -> bytes:
    """Return what a zlib stream holds."""
    stream = zlib.decompressobj()
    unpacked = stream.decompress(data, MAX_UNPACKED_BYTES + 1)
    check_unpacked(len(unpacked))
    if not stream.eof:
        raise EOFError("the compressed data ends too soon")
    return unpacked


def parse_json(text: str | bytes) -> Any:
    check_unpacked(len(text))
    data = text if isinstance(text, bytes) else text.encode(errors="replace")
    check_count(element_count(data))
    brackets = np.frombuffer(_JSON_STRING.sub(b"", data).translate(None, _NO_BRACKETS), np.uint8)
    if np.where(np.isin(brackets, list(b"[{")), 1, -1).cumsum().max(initial=0) > MAX_NESTING:
        raise too_deep()
    return json.loads(text)


def parse_xml(data: bytes) -> Node:
    """Return the root. Nothing outside `data` is read."""
    check_unpacked(len(data))
    check_count(data.count(b"<") - data.count(b"</"), MAX_XML_NODES, "XML elements")
    if _ODD_ENTITY.search(data):
        raise RefusedError("declares an external or nested XML entity; save it as plain SVG")
    parser = etree.XMLParser(
        resolve_entities="internal", no_network=True, huge_tree=True, strip_cdata=False
    )
    try:
        root = etree.fromstring(data, parser)
    except etree.XMLSyntaxError as error:
        if "Excessive depth" in str(error):
            raise too_deep() from error
        raise
    if root.xpath(f"boolean({'/*' * (MAX_NESTING + 1)})"):
        raise too_deep()
    return root


def encode_xml(root: Node) -> bytes:
    """Return the whole document, with its type declaration and its comments."""
    return bytes(etree.tostring(root.getroottree(), encoding="UTF-8", xml_declaration=True)) + b"\n"
