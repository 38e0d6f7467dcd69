"""Counting a JSON file's elements without building them, so that too many are refused at once."""

import codecs

import msgspec


class _Listing(msgspec.Struct):
    elements: list[msgspec.Raw]


def element_count(data: bytes) -> int:
    """Return 0 for a file that has no such list; its own reader says what is wrong."""
    try:
        return len(msgspec.json.decode(data.removeprefix(codecs.BOM_UTF8), type=_Listing).elements)
    except msgspec.DecodeError, ValueError, RecursionError:
        return 0
