"""The editor's routes. A request brings its plan along, so a restart loses nothing."""

from dataclasses import dataclass
from importlib import import_module
from pathlib import Path, PurePosixPath
from typing import Annotated, Any
from urllib.parse import quote

import msgspec
from fastapi import APIRouter, Depends, FastAPI, HTTPException, Request, Response
from msgspec import Meta, Raw, Struct

from inklay.core.errors import BlankPageError, InklayError, InputError, UsageError
from inklay.core.plan import Plan, Point
from inklay.core.text import printable
from inklay.editing.edits import Edit
from inklay.editing.exports import Export, exported
from inklay.editing.layout import alternatives
from inklay.editor.guard import Access, Guard
from inklay.editor.shelf import Shelf, UnknownNoteError
from inklay.export.sheets import suffixes_for
from inklay.formats.plan_file import MAX_PLAN_BYTES, decode_plan
from inklay.jobs import DEMO_NOTE

MAX_UPLOAD_BYTES = 200 << 20
LONGEST_NAME = 200
STATIC = Path(__file__).parent / "static"
MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}


@dataclass(frozen=True)
class GivenNote:
    """The file that was named on the command line."""

    name: str
    data: bytes


class Work(Struct):
    """A plan, or none for the automatic one, and what to do with it."""

    plan: Raw = Raw()
    edit: Edit | None = None
    foreign: str = ""  # the name of the file that the plan is from, if it is not the editor's
    point: Point = (0, 0)
    seed: Annotated[int, Meta(ge=0, le=10**6)] = 0


class Download(Struct):
    export: Export
    plans: dict[int, Raw]


def create_app(access: Access, shelf: Shelf, given: GivenNote | None = None) -> FastAPI:
    app = FastAPI(openapi_url=None)
    app.state.shelf, app.state.given = shelf, given
    app.include_router(routes)
    app.add_exception_handler(InklayError, _explained)
    app.add_middleware(Guard, access=access)
    return app


async def _shelf(request: Request) -> Shelf:
    shelf: Shelf = request.app.state.shelf
    return shelf


async def _received(request: Request, limit: int) -> bytes:
    too_large = HTTPException(413, f"That is larger than {limit >> 20} MB. Save it smaller.")
    if int(request.headers.get("content-length", 0)) > limit:
        raise too_large
    data = bytearray()
    async for chunk in request.stream():
        data += chunk
        if len(data) > limit:
            raise too_large
    return bytes(data)


async def _upload(request: Request) -> bytes:
    return await _received(request, MAX_UPLOAD_BYTES)


async def _body(request: Request) -> bytes:
    return await _received(request, MAX_PLAN_BYTES)


Notes = Annotated[Shelf, Depends(_shelf)]
Body = Annotated[bytes, Depends(_body)]
routes = APIRouter()
PAGE = "/api/notes/{key}/{page}"


@routes.get("/")
@routes.get("/static/{name}")
def static(name: str = "index.html") -> Response:
    if (file := {file.name: file for file in STATIC.iterdir()}.get(name)) is None:
        raise HTTPException(404)
    return Response(file.read_bytes(), media_type=MEDIA_TYPES[file.suffix])


@routes.get("/api/start")
def start(request: Request) -> Response:
    given = request.app.state.given
    return _json({"given": given and given.name, "limit": MAX_UPLOAD_BYTES})


@routes.get("/api/given")
def given_note(request: Request) -> Response:
    if request.app.state.given is None:
        raise HTTPException(404)
    return Response(request.app.state.given.data, media_type="application/octet-stream")


@routes.get("/api/demo")
def demo_note() -> Response:
    return Response(DEMO_NOTE.read_bytes(), media_type="image/jpeg")


@routes.post("/api/notes")
def add_note(shelf: Notes, data: Annotated[bytes, Depends(_upload)], name: str = "") -> Response:
    name = plain_name(name)
    if not data:
        raise InputError(f"{name}: the file is empty; save or copy it again")
    key = shelf.add(data, name)
    with shelf.lock:
        stages = list(shelf.viewer(key, 0).bench.stages)
        document = shelf.document(key)
    facts = {"pages": document.page_count, "suffixes": suffixes_for(document.drawing_file)}
    return _json({"key": key, "stages": stages, **facts})


@routes.post(PAGE + "/stages/{number}")
def stage(shelf: Notes, key: str, page: int, number: int) -> Response:
    with shelf.lock:
        try:
            for work in list(shelf.viewer(key, page).bench.stages.values())[: number + 1]:
                work()
        except BlankPageError:
            if shelf.document(key).page_count == 1:
                raise
            return _json({"blank": True})
    return _json({"blank": False})


@routes.post(PAGE + "/view")
def view(shelf: Notes, key: str, page: int, body: Body) -> Response:
    work = _decoded(body, Work)
    with shelf.lock:
        viewer = shelf.viewer(key, page)
        bench = viewer.bench
        if work.foreign:
            plan = bench.adopted(decode_plan(bytes(work.plan), plain_name(work.foreign)))
        else:
            plan = _plan(work.plan) if work.plan else bench.automatic()
        plan = bench.apply(plan, work.edit) if work.edit else bench.checked(plan)
        return _json(viewer.view(plan))


@routes.post(PAGE + "/anticipate")
def anticipate(shelf: Notes, key: str, page: int, body: Body) -> Response:
    with shelf.lock:
        bench = shelf.viewer(key, page).bench
        more = bench.anticipate(bench.checked(_plan(_decoded(body, Work).plan)))
    import_module("scipy.optimize")  # for pins; slow, but it holds up no edit here
    return _json({"more": more})


@routes.post(PAGE + "/mark")
def mark(shelf: Notes, key: str, page: int, body: Body) -> Response:
    work = _decoded(body, Work)
    with shelf.lock:
        return _json(shelf.viewer(key, page).bench.mark_at(_plan(work.plan), work.point))


@routes.post(PAGE + "/layouts")
def layouts(shelf: Notes, key: str, page: int, body: Body) -> Response:
    work = _decoded(body, Work)
    with shelf.lock:
        viewer = shelf.viewer(key, page)
        found = alternatives(viewer.bench.checked(_plan(work.plan)), work.seed)
        return _json([viewer.layout(plan) | {"edit": edit} for edit, plan in found])


@routes.get(PAGE + "/picture")
def picture(shelf: Notes, key: str, page: int) -> Response:
    with shelf.lock:
        return Response(shelf.viewer(key, page).picture, media_type="image/jpeg")


@routes.get(PAGE + "/sprites/{name}")
def sprite(shelf: Notes, key: str, page: int, name: str) -> Response:
    with shelf.lock:
        if (found := shelf.viewer(key, page).sprites.get(name)) is None:
            raise HTTPException(404)
    return Response(found[0], media_type="image/png")


@routes.post("/api/notes/{key}/export")
def export(shelf: Notes, key: str, body: Body) -> Response:
    download = _decoded(body, Download)
    plans = {page: _plan(plan) for page, plan in download.plans.items()}
    with shelf.lock:
        document = shelf.document(key)
        benches = (shelf.bench(key, page) for page in range(document.page_count))
        name, data = exported(document.name, benches, plans, download.export)
    headers = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(name, safe='')}"}
    return Response(data, headers=headers, media_type="application/octet-stream")


def plain_name(name: str) -> str:
    """Return a file's name without folders or control characters. It is only ever shown."""
    base = PurePosixPath(name.replace("\\", "/")).name
    return printable(base)[-LONGEST_NAME:].strip() or "note"


def _plan(raw: Raw) -> Plan:
    return decode_plan(bytes(raw), "the plan")


def _decoded[Fields: Struct](body: bytes, kind: type[Fields]) -> Fields:
    try:
        return msgspec.json.decode(body, type=kind)
    except (msgspec.DecodeError, ValueError, RecursionError) as error:
        raise UsageError(f"The request is not valid ({error}). Reload the page.") from error


def _json(value: Any, status: int = 200) -> Response:
    return Response(msgspec.json.encode(value), status, media_type="application/json")


def _explained(_: Request, error: Exception) -> Response:
    return _json({"detail": str(error)}, 410 if isinstance(error, UnknownNoteError) else 422)
