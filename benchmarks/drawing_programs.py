"""Open drawings in the real programs, and save the pictures that those make of them.

Usage: python benchmarks/drawing_programs.py NPM OUT FILE...

NPM is a folder in which `npm install @excalidraw/excalidraw react react-dom esbuild` has run.
It also needs `chromium`, `xournalpp` and `pdftoppm` on the PATH.
"""

import base64
import re
import shutil
import subprocess
import sys
from pathlib import Path

from lzstring import LZString
from playwright.sync_api import Page, Route, sync_playwright

ORIGIN = "http://localhost/"  # never contacted: every request is answered from NPM
ENTRY = 'import * as E from "@excalidraw/excalidraw"; window.E = E;'
# Excalidraw itself unpacks the file, repairs its bindings and draws it.
RESTORE = """async ([data, type]) => {
  const bytes = Uint8Array.from(atob(data), (letter) => letter.charCodeAt(0));
  const scene = await E.loadFromBlob(new Blob([bytes], {type}), null, null);
  const elements = scene.elements.filter((element) => !element.isDeleted);
  const ends = elements.flatMap((e) => [e.startBinding, e.endBinding, e.containerId, e.frameId]);
  const canvas = await E.exportToCanvas({...scene, elements, maxWidthOrHeight: 1100});
  return [elements.length, ends.filter(Boolean).length, canvas.toDataURL().split(",")[1]];
}"""


def in_excalidraw(page: Page, file: Path, picture: Path) -> str:
    data = file.read_bytes()
    kind = {".png": "image/png", ".svg": "image/svg+xml"}.get(file.suffix, "application/json")
    if file.suffix == ".md":
        block = re.search(r"# Drawing\n```(\S+)\n(.*?)```", data.decode(), re.S)
        text = block[2]
        if block[1] != "json":
            text = LZString.decompressFromBase64("".join(text.split()))
        data = text.encode("utf-16", "surrogatepass").decode("utf-16").encode()
    count, bound, png = page.evaluate(RESTORE, [base64.b64encode(data).decode(), kind])
    picture.write_bytes(base64.b64decode(png))
    return f"{count} elements, {bound} bindings"


def in_xournal(file: Path, picture: Path) -> str:
    pdf = picture.with_suffix(".pdf")
    done = subprocess.run(["xournalpp", "-p", pdf, file], capture_output=True, text=True)
    if done.returncode:
        return f"refused: {done.stderr.strip().splitlines()[-1]}"
    options = ["-png", "-singlefile", "-scale-to", "1100"]
    subprocess.run(["pdftoppm", *options, pdf, picture.with_suffix("")], check=True)
    return "exported"


def main() -> None:
    npm, out, *files = map(Path, sys.argv[1:])
    out.mkdir(parents=True, exist_ok=True)
    if not (bundle := npm / "bundle.js").exists():
        build = ["node_modules/.bin/esbuild", "--bundle", "--minify", f"--outfile={bundle.name}"]
        subprocess.run(build, input=ENTRY, text=True, cwd=npm, check=True)

    def answer(route: Route) -> None:
        name = route.request.url.removeprefix(ORIGIN)
        font = npm / "node_modules/@excalidraw/excalidraw/dist/prod" / name
        if not name:
            route.fulfill(body="<meta charset=utf-8>", content_type="text/html")
        else:
            route.fulfill(path=font) if font.is_file() else route.abort()

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.route("**/*", answer)
        page.goto(ORIGIN)
        page.evaluate(f"window.EXCALIDRAW_ASSET_PATH = '{ORIGIN}'")
        page.add_script_tag(path=bundle)
        for file in files:
            picture = out / f"{file.name}.png"
            is_notebook = file.suffix in (".xopp", ".xoj")
            said = in_xournal(file, picture) if is_notebook else in_excalidraw(page, file, picture)
            print(f"{file.name}: {said}")


if __name__ == "__main__":
    main()
