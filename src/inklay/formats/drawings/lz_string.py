"""LZ-String in base 64, which Obsidian packs its scenes with: LZW over UTF-16 code units.

The `lzstring` package cannot stop at a size limit, and garbles emoji.
"""

import base64

from inklay.formats.drawings.limits import check_unpacked

# Each code is decoded in Python, so the limit is lower than for other compression.
MAX_BYTES = 32 << 20
_BYTE, _WORD, _END = 0, 1, 2  # the codes that are not words of the dictionary


def decompress(packed: str) -> str:
    digits = "".join(packed.split()).rstrip("=")
    check_unpacked(len(digits), MAX_BYTES)
    data = base64.b64decode(digits + "A" * (-len(digits) % 4), validate=True)
    bits, at = f"{int.from_bytes(data):0{8 * len(data)}b}", 0

    def take(count: int) -> int:
        nonlocal at
        at += count
        if at > len(bits):
            raise EOFError("the compressed data ends too soon")
        return int(bits[at - count : at][::-1], 2)

    words, parts, size = ["", "", ""], [""], 0
    while (code := take(len(words).bit_length())) != _END:
        if code < _END:
            code = len(words)
            words.append(chr(take(16 if bits[at - code.bit_length()] == "1" else 8)))
        last = parts[-1]
        word = words[code] if code != len(words) else last + last[0]
        if last:
            words.append(last + word[0])
        parts.append(word)
        check_unpacked(size := size + len(word), MAX_BYTES)
    return "".join(parts).encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")


def compress(text: str) -> str:
    units = memoryview(text.encode("utf-16", "surrogatepass")).cast("H")[1:]
    letters: dict[int, int] = {}
    longer: dict[tuple[int, int], int] = {}
    unsent: dict[int, int] = {}  # letters are spelled out when they are first used
    bits: list[str] = []
    known = _END + 1  # the size of the reader's dictionary, which lags behind ours

    def put(value: int, count: int) -> None:
        bits.append(f"{value:0{count}b}"[::-1])

    def send(code: int) -> None:
        nonlocal known
        first = not bits
        if (unit := unsent.pop(code, None)) is None:
            put(code, known.bit_length())
        else:
            put(_WORD if unit > 255 else _BYTE, known.bit_length())
            put(unit, 16 if unit > 255 else 8)
            known += 1
        known += not first

    word = 0
    for unit in units:
        if unit not in letters:
            letters[unit] = _END + 1 + len(letters) + len(longer)
            unsent[letters[unit]] = unit
        if (word, unit) in longer:
            word = longer[word, unit]
            continue
        if word:
            send(word)
            longer[word, unit] = _END + 1 + len(letters) + len(longer)
        word = letters[unit]
    if word:
        send(word)
    send(_END)
    stream = "".join(bits)
    stream += "0" * (24 - len(stream) % 24)
    return base64.b64encode(int(stream, 2).to_bytes(len(stream) // 8)).decode()
