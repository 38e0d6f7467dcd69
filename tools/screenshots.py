"""Take the pictures in docs/pictures, from the bundled note. Needs Playwright and Chromium."""

import io
import shutil
import tempfile
import threading
from pathlib import Path
from typing import Any

from PIL import Image, ImageOps
from playwright.sync_api import sync_playwright

import inklay
from inklay.editor.server import Editor
from inklay.jobs import DEMO_NOTE

ROOT = Path(__file__).parents[1]
PLAN = ROOT / "tests" / "demo-plan.json"


def shot(page: Any) -> Image.Image:
    page.mouse.move(0, 0)
    page.wait_for_timeout(500)
    return Image.open(io.BytesIO(page.screenshot())).convert("RGB")


def save(picture: Image.Image, name: str) -> None:
    picture.save(ROOT / "docs" / "pictures" / name, quality=88)


def editor_pictures(browser: Any) -> None:
    editor = Editor(DEMO_NOTE, 0)
    threading.Thread(target=editor.run, daemon=True).start()
    page = browser.new_page(viewport={"width": 1440, "height": 780})
    page.goto(editor.access.address)
    page.wait_for_selector(".thumb", timeout=120_000)
    page.set_input_files("#file", PLAN)
    page.wait_for_selector("#undo:enabled")
    page.locator(".thumb").nth(2).click()
    save(shot(page), "editor.webp")
    page.set_viewport_size({"width": 820, "height": 1180})
    page.emulate_media(color_scheme="dark")
    page.click("#layout")
    page.wait_for_selector("#ideas button")
    save(shot(page), "editor-tablet.webp")


def presenting_picture(browser: Any) -> None:
    with tempfile.TemporaryDirectory() as folder:
        inklay.present(DEMO_NOTE, file := Path(folder) / "show.html", plan=PLAN)
        page = browser.new_page(viewport={"width": 960, "height": 720}, reduced_motion="reduce")
        page.goto(file.as_uri())
        for _ in range(5):
            page.keyboard.press("ArrowRight")
        views = [shot(page)]
        page.keyboard.press("m")
        views.append(shot(page))
        page.set_viewport_size({"width": 360, "height": 720})
        views.append(shot(page))
    framed = [ImageOps.expand(view, 12, (232, 234, 238)) for view in views]
    sheet = Image.new("RGB", (sum(view.width for view in framed), framed[0].height))
    for index, view in enumerate(framed):
        sheet.paste(view, (index * framed[0].width, 0))
    save(ImageOps.contain(sheet, (1440, 1440)), "presenting.webp")


def main() -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        editor_pictures(browser)
        presenting_picture(browser)


if __name__ == "__main__":
    main()
