"""Make visual notes easy to follow, and learn and generate layouts.

Names are imported on first use, so that the command line starts quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from inklay.core.errors import InklayError as InklayError
    from inklay.core.errors import InputError as InputError
    from inklay.core.errors import MissingExtraError as MissingExtraError
    from inklay.core.errors import OutputError as OutputError
    from inklay.core.errors import UsageError as UsageError
    from inklay.core.options import ReadOptions as ReadOptions
    from inklay.core.plan import Element as Element
    from inklay.core.plan import Plan as Plan
    from inklay.formats.plan_file import load_plan as load_plan
    from inklay.formats.plan_file import save_plan as save_plan
    from inklay.jobs import tidy_file as tidy_file
    from inklay.pipeline import read as read
    from inklay.pipeline import tidy as tidy
    from inklay.presenting.files import outline as outline
    from inklay.presenting.files import present as present
    from inklay.results import Reading as Reading
    from inklay.results import Tidied as Tidied

_NAMES = {
    "core.errors": ("InklayError", "InputError", "MissingExtraError", "OutputError", "UsageError"),
    "core.options": ("ReadOptions",),
    "core.plan": ("Element", "Plan"),
    "formats.plan_file": ("load_plan", "save_plan"),
    "jobs": ("tidy_file",),
    "pipeline": ("read", "tidy"),
    "results": ("Reading", "Tidied"),
    "presenting.files": ("outline", "present"),
}
_HOMES = {name: module for module, names in _NAMES.items() for name in names}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'inklay' has no attribute {name!r}")
    return getattr(import_module(f"inklay.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted(_HOMES)
