"""The plan file: JSON, described in docs/plan-format.md."""

import json
from typing import Any

import msgspec

from inklay.core.errors import InputError
from inklay.core.files import StrPath, read_bytes, write_atomically
from inklay.core.plan import MAX_ELEMENTS, PLAN_FORMAT, PLAN_VERSION, Plan
from inklay.formats.json_count import element_count

MAX_PLAN_BYTES = 64 << 20


def decode_plan(data: bytes, name: str) -> Plan:
    """Return the plan in `data`; `name` is for messages."""
    if element_count(data) > MAX_ELEMENTS:
        raise InputError(f"{name}: over the limit of {MAX_ELEMENTS} elements; merge some")
    try:
        fields = json.loads(data)
        if not isinstance(fields, dict) or fields.get("format") != PLAN_FORMAT:
            raise InputError(f"{name}: not an inklay plan; make one with `inklay read`")
        if fields.get("version") not in (PLAN_VERSION, str(PLAN_VERSION)):
            raise InputError(
                f"{name}: plan version {fields.get('version')!r}, but this inklay reads version "
                f"{PLAN_VERSION}; upgrade inklay"
            )
        return msgspec.convert(fields, Plan, strict=False)
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        raise InputError(
            f"{name}: not a valid plan ({error}); correct it or make one with `inklay read`"
        ) from error


def plan_fields(plan: Plan) -> dict[str, Any]:
    """Return the plan as the JSON object that its file holds."""
    fields = {"format": PLAN_FORMAT, "version": PLAN_VERSION, **msgspec.to_builtins(plan)}
    for written, element in zip(fields["elements"], plan.elements, strict=True):
        written["role"] = element.role
    fields.setdefault("connectors", [])
    return fields


def encode_plan(plan: Plan) -> bytes:
    """Return the file's bytes, an element to a line, so that it is easy to reorder by hand."""

    def encoded(value: object) -> bytes:
        if isinstance(value, list | tuple) and value and isinstance(value[0], dict):
            return b"[\n  " + b",\n  ".join(map(msgspec.json.encode, value)) + b"\n ]"
        return msgspec.json.encode(value)

    lines = [b' "%b": %b' % (k.encode(), encoded(v)) for k, v in plan_fields(plan).items()]
    return b"{\n" + b",\n".join(lines) + b"\n}\n"


def load_plan(path: StrPath) -> Plan:
    return decode_plan(read_bytes(path, limit=MAX_PLAN_BYTES), str(path))


def save_plan(plan: Plan, path: StrPath) -> None:
    write_atomically(path, encode_plan(plan))
