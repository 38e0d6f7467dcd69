import io
import json
import shutil
import signal
import subprocess
import sys

import pypdfium2
import pytest
from PIL import Image

import inklay
from inklay.jobs import DEMO_NOTE


@pytest.fixture
def note(tmp_path):
    return shutil.copy(DEMO_NOTE, tmp_path / "note.jpg")


def names(folder):
    return sorted(file.name for file in folder.iterdir())


def test_demo_writes_a_before_and_after_picture(run_inklay, tmp_path):
    assert run_inklay("demo", cwd=tmp_path).returncode == 0
    picture = Image.open(tmp_path / "inklay-demo.png")
    assert picture.width > 2 * picture.height


def test_tidy_writes_beside_the_note_and_its_plan_gives_the_same_file(run_inklay, note, tmp_path):
    first = run_inklay("tidy", note, "--save-plan", tmp_path / "plan.json")
    assert (first.returncode, first.stdout) == (0, "")
    again = tmp_path / "new" / "folder" / "again.jpg"
    run_inklay("tidy", note, "--plan", tmp_path / "plan.json", "-o", again)
    assert again.read_bytes() == (tmp_path / "note.tidy.jpg").read_bytes()
    assert Image.open(again).size == Image.open(note).size
    assert note.read_bytes() == DEMO_NOTE.read_bytes()


def test_read_prints_the_plan_and_draws_it(run_inklay, note, tmp_path):
    result = run_inklay("read", note, "--method", "grid", "--show", tmp_path / "shown.png")
    plan = json.loads(result.stdout)
    assert (plan["format"], plan["version"]) == ("inklay-plan", 1)
    assert plan["elements"][0]["role"] == "title"
    shown = Image.open(tmp_path / "shown.png")
    assert shown.width > 1.9 * shown.height  # the importance map lies beside the note


def test_one_bad_note_does_not_stop_a_folder(run_inklay, note, tmp_path):
    (tmp_path / "broken.png").write_bytes(b"not a picture")
    result = run_inklay("tidy", tmp_path, "-o", tmp_path / "out", "--size", "phone")
    assert result.returncode == 3
    assert "broken.png" in result.stderr
    assert names(tmp_path / "out") == ["note.jpg"]
    assert Image.open(tmp_path / "out" / "note.jpg").width == 1080


def test_every_page_is_a_note_with_its_own_plan(run_inklay, demo_picture, tmp_path):
    blank = Image.new("RGB", demo_picture.size, "white")
    demo_picture.save(tmp_path / "book.tif", save_all=True, append_images=[blank])
    assert run_inklay("tidy", "book.tif", "--save-plan", "book.json", cwd=tmp_path).returncode == 0
    assert names(tmp_path) == ["book-1.json", "book-2.json", "book.tidy.pdf", "book.tif"]
    assert len(pypdfium2.PdfDocument(tmp_path / "book.tidy.pdf")) == 2


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
def test_an_interrupted_batch_leaves_only_whole_files(tmp_path):
    for index in range(12):
        shutil.copy(DEMO_NOTE, tmp_path / f"{index}.jpg")
    command = [sys.executable, "-m", "inklay", "tidy", tmp_path, "-o", tmp_path / "out"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as batch:
        assert "wrote" in batch.stderr.readline()
        batch.send_signal(signal.SIGINT)
        assert "Traceback" not in batch.stderr.read()
    assert batch.returncode == 130
    written = list((tmp_path / "out").iterdir())
    assert 0 < len(written) < 12
    assert len({file.read_bytes() for file in written}) == 1


def encoded(picture, kind):
    buffer = io.BytesIO()
    picture.save(buffer, kind)
    return buffer.getvalue()


BAD_NOTES = {
    "empty": lambda: b"",
    "not a picture": lambda: b"Dear diary",
    "cut off": lambda: DEMO_NOTE.read_bytes()[:40_000],
    "PDF is cut off": lambda: encoded(Image.open(DEMO_NOTE), "PDF")[:-900],
    "blank": lambda: encoded(Image.new("RGB", (400, 300), "ivory"), "PNG"),
    "too small": lambda: encoded(Image.new("RGB", (4, 4)), "PNG"),
    "megapixels": lambda: encoded(Image.new("1", (14_000, 14_000)), "PNG"),
}


@pytest.mark.parametrize("cause", BAD_NOTES)
def test_bad_input_gets_one_line_that_names_the_cause(run_inklay, tmp_path, cause):
    (tmp_path / "bad.jpg").write_bytes(BAD_NOTES[cause]())
    result = run_inklay("tidy", "bad.jpg", cwd=tmp_path)
    (line,) = result.stderr.splitlines()
    assert result.returncode == 3
    assert "bad.jpg" in line and cause in line
    assert names(tmp_path) == ["bad.jpg"]


@pytest.mark.parametrize(
    ("arguments", "status"),
    [(["-o", "note.jpg"], 2), (["-o", "out.doc"], 2), (["--size", "big"], 2),
     (["--model", "nowhere"], 3), (["--plan", "note.jpg"], 3), (["-o", "note.jpg/out.png"], 4)],
)  # fmt: skip
def test_a_bad_option_leaves_everything_as_it_was(run_inklay, note, tmp_path, arguments, status):
    result = run_inklay("tidy", "note.jpg", *arguments, cwd=tmp_path)
    assert (result.returncode, len(result.stderr.splitlines())) == (status, 1)
    assert names(tmp_path) == ["note.jpg"]
    assert note.read_bytes() == DEMO_NOTE.read_bytes()


def test_a_plan_for_another_picture_is_refused(demo, demo_picture):
    with pytest.raises(inklay.InputError, match="the plan is for a picture of"):
        inklay.tidy(demo_picture.reduce(2), plan=demo.plan)


def test_tidying_imports_no_torch_and_help_no_numpy(tmp_path):
    program = (
        "import sys, inklay.cli; assert 'numpy' not in sys.modules;"
        f"inklay.tidy({str(DEMO_NOTE)!r}).picture; assert 'torch' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", program], check=True)
