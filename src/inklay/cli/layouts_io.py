"""What the `inklay layouts` commands share: parsing, reading with a report, and writing."""

import re
import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from inklay.cli.console import say
from inklay.core.errors import UsageError

if TYPE_CHECKING:
    from inklay.core.layout import LayoutSet
    from inklay.formats.layouts.output import Inspection
    from inklay.formats.layouts.repair import Filters


def loaded(*paths: Path, filters: Filters | None = None) -> LayoutSet:
    from inklay.formats.layouts.repair import describe_repairs, load_layouts

    layouts = load_layouts(*paths, filters=filters)
    if layouts.repairs:
        say(f"{paths[0]}: {describe_repairs(layouts)}")
    return layouts


def class_counts(text: str) -> Counter[str]:
    counts: Counter[str] = Counter()
    for part in filter(str.strip, text.split(",")):
        name, equals, number = (word.strip() for word in part.partition("="))
        if equals and not re.fullmatch(r"[0-9]{1,6}", number):
            raise UsageError(f"--classes looks like figure=1,text=3, not {text!r}")
        counts[name] += int(number or 1)
    return counts


def width_and_height(text: str | None) -> tuple[int, int] | None:
    if text is None:
        return None
    if not (found := re.fullmatch(r"([0-9]{1,6})[xX×]([0-9]{1,6})", text)):
        raise UsageError(f"--size looks like 1600x900, not {text!r}")
    return int(found[1]), int(found[2])


def refuse_overwriting(output: Path | None, *inputs: Path | str | None) -> None:
    for source in filter(None, inputs):
        if output and output.resolve() == Path(source).resolve():
            raise UsageError(f"{output}: this is an input; choose another output")


def prepare_output(output: Path | None, layouts: int, *inputs: Path | str | None) -> None:
    from inklay.formats.layouts.output import check_output

    refuse_overwriting(output, *inputs)
    if output:
        check_output(output, layouts)


def deliver(
    result: LayoutSet | Inspection,
    output: Path | None,
    *,
    columns: int | None = None,
    given: Sequence[int] = (),
) -> None:
    from inklay.formats.layouts.output import as_json, save_layouts

    if output is None:
        sys.stdout.buffer.write(as_json(result))
    else:
        save_layouts(result, output, columns=columns, given=given)
        say(f"wrote {output}")
