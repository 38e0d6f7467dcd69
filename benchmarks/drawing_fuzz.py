"""Damage drawing files at random, and report whatever is neither tidied nor refused in a line.

Usage: python benchmarks/drawing_fuzz.py SECONDS SEED OUT FILE...
"""

import gzip
import io
import random
import re
import sys
import time
import traceback
import warnings
import zipfile
from collections import Counter
from pathlib import Path

from inklay.core.drawing import Edit, Move
from inklay.core.errors import InputError
from inklay.formats.documents import decode_document
from inklay.formats.drawings.limits import reading
from inklay.pipeline import note_of, tidy

SLOW_SECONDS = 5
WHOLE_PIPELINE = 0.25  # of the files that open; it takes far longer than reading does
TOKEN = re.compile(rb'-?\d[\d.]*|"[^"]*"|\[[^\[\]]*\]|\{[^{}]*\}|<[^<>]*/>')
NUMBERS = b"0 -1 -300 1e-9 1e-300 0.001 3 99999 9999999 1e30 1e999 NaN nan null true".split()
VALUES = [*NUMBERS, b"[]", b"{}", b"[[]]", b"[[1,2]]", b"[1,2]", b'""', b'"-5"', b'"0"', b'"50%"']
VALUES += [b'"\\ud83d"', b'"url(#window)"', b'"#first"', b'"scale(0)"', b'"1e7"', b'"text"', b""]


def damaged(data: bytes, rng: random.Random) -> bytes:
    if rng.random() < 0.9 and data.startswith(b"\x1f\x8b"):
        data = gzip.decompress(data)
    elif rng.random() < 0.5 and data.startswith(b"PK"):
        data = zipfile.ZipFile(io.BytesIO(data)).read("content.xml")
    for _ in range(rng.choice([1, 1, 2, 4])):
        tokens, at = list(TOKEN.finditer(data)), rng.randrange(len(data) + 1)
        if rng.random() < 0.12 or not tokens:
            data = data[:at] + rng.randbytes(rng.randint(0, 3)) + data[at + rng.randint(0, 9) :]
            continue
        token = rng.choice(tokens)
        inner = list(re.finditer(rb"-?\d[\d.]*", token[0]))
        if inner and rng.random() < 0.7:
            start, end = (token.start() + edge for edge in rng.choice(inner).span())
            new = rng.choice(NUMBERS)
        else:
            (start, end), new = (
                token.span(),
                rng.choice([rng.choice(VALUES), rng.choice(tokens)[0]]),
            )
        data = data[:start] + new + data[end:]
    return data


def exercise(data: bytes, rng: random.Random) -> str:
    document = decode_document(data, "note")
    page = document.load(0)
    if not (file := document.drawing_file):
        return "read as a picture"
    page.drawn((120, 120))
    with reading("note"):
        moves = dict.fromkeys(range(len(page.drawing.content.items)), Move(0.7, 5, 5))
        edited = page.drawing.edited(Edit(moves))
        written = file.encode([edited, *file.pages[1:]], file.suffixes[0])
    try:
        decode_document(written, "note")
    except InputError as error:
        raise AssertionError("it cannot read what it wrote") from error
    if rng.random() > WHOLE_PIPELINE:
        return "read and written"
    detail, size = rng.choice(["normal", "fine"]), rng.choice(["same", "phone"])
    tidy(note_of(page), size=size, detail=detail).encoded(rng.choice([file.suffixes[0], ".pptx"]))
    return "tidied"


def main() -> None:
    seconds, seed, out, *files = sys.argv[1:]
    rng, tally = random.Random(int(seed)), Counter()
    originals = [Path(file).read_bytes() for file in files]
    Path(out).mkdir(parents=True, exist_ok=True)
    warnings.simplefilter("error")  # a warning would be a second line of output
    while time.process_time() < float(seconds):
        data, started = damaged(rng.choice(originals), rng), time.process_time()
        (kept := Path(out, "latest")).write_bytes(data)  # in case the process dies
        try:
            result = exercise(data, rng)
        except InputError as error:
            result = "FAULT two lines" if "\n" in str(error) else "refused"
        except Exception as error:
            frames = [
                f for f in traceback.extract_tb(error.__traceback__) if "inklay" in f.filename
            ]
            result = f"FAULT {error!r:.90} in {frames[-1].name if frames else 'writing'}"
        if time.process_time() - started > SLOW_SECONDS:
            result = "FAULT slow"
        if result.startswith("FAULT") and result not in tally:
            print(result, kept.rename(Path(out, f"{seed}-{tally.total()}")), flush=True)
        tally[result] += 1
    print(dict(tally))


if __name__ == "__main__":
    main()
