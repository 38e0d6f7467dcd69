"""`inklay notes score`: every figure for a folder of labelled notes."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from pathlib import Path

from inklay.core.options import ReadOptions
from inklay.evaluation.note_elements import score_following, score_found
from inklay.evaluation.note_order import order_tables, score_orders
from inklay.evaluation.note_pages import pages_table, score_pages
from inklay.evaluation.note_recovery import recovery_table, score_recovery
from inklay.evaluation.tables import Scores, Table, table_of_means
from inklay.formats.labelled import LabelledNote, load_labelled
from inklay.metrics.elements import scored_ink
from inklay.pipeline import note_of, plan_for, tidy_note

Progress = Callable[[Sequence[LabelledNote]], Iterable[LabelledNote]]
FOLLOWING = "The widest-gap reader on the labelled order (a stand-in for the paper's user study)"


def score_notes(
    folder: Path, split: str, parts: Collection[str], model: Path | None, progress: Progress = iter
) -> Iterator[Table]:
    """Yield the tables of `parts`: order, grid, elements, pages and recovery."""
    notes = [labelled for labelled in load_labelled(folder, split) if labelled.plan.elements]
    scored = [_scored(labelled, parts, model) for labelled in progress(notes)]

    def section(name: str) -> list[Scores]:
        return [scores[name] for scores in scored]

    if "order" in scored[0]:
        yield from order_tables(section("order"), [labelled.plan for labelled in notes])
    if "elements" in parts:
        yield table_of_means("Elements and order from the pixels", section("elements"))
        yield table_of_means(FOLLOWING, section("following"))
    if "pages" in parts:
        yield pages_table(section("pages"))
    if "recovery" in parts:  # it uses no model, so every split may take part
        yield recovery_table([score_recovery(n.plan) for n in load_labelled(folder)])


def _scored(
    labelled: LabelledNote, parts: Collection[str], model: Path | None
) -> dict[str, Scores]:
    scores: dict[str, Scores] = {}
    if not set(parts) - {"recovery"}:
        return scores
    note, labels, options = note_of(labelled.load()), labelled.plan, ReadOptions(model=model)
    if "order" in parts or "grid" in parts:
        scores["order"] = score_orders(note, labels, model, with_grid="grid" in parts)
    if "elements" in parts or "pages" in parts:
        tidied = tidy_note(note, options, {})
    if "elements" in parts:
        ink = scored_ink(note.page.picture)
        scores["elements"] = score_found(note, labels, ink, model)
        scores["following"] = score_following(labels, ink, tidied.plan)
    if "pages" in parts:
        scores["pages"] = score_pages(plan_for(note, options, labels), tidied)
    return scores
