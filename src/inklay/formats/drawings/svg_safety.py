"""A copy of an SVG that is safe to draw: no script, no other file, no endless references."""

import base64
import re
from urllib.parse import unquote_to_bytes

from lxml import etree

from inklay.formats.drawings.limits import (
    MAX_NESTING,
    MAX_XML_NODES,
    Node,
    RefusedError,
    check_count,
    parse_xml,
    too_deep,
)
from inklay.formats.drawings.markup import SVG_NAMESPACE, XLINK_NAMESPACE, data_url, picture_url

SHAPES = ("path", "rect", "circle", "ellipse", "line", "polyline", "polygon")
GROUPS = ("g", "a", "switch", "svg")
DRAWN = (*SHAPES, *GROUPS, "text", "image", "use")
_KEPT = {*DRAWN, "tspan", "textPath", "defs", "symbol", "style", "marker", "mask", "clipPath"}
_KEPT |= {"pattern", "linearGradient", "radialGradient", "stop", "filter"}
BYTES_PER_ELEMENT = 1000  # a long path or an embedded picture counts as several
HREFS = ("href", f"{{{XLINK_NAMESPACE}}}href")
_LOCAL_URL = re.compile(r"""url\(\s*["']?#([^)"'\s]{1,999})""")
_FOREIGN_CSS = re.compile(r"""@import[^;]*;?|@font-face[^}]*\}?|url\((?!\s*["']?#)[^)]*\)?""", re.I)


def name_of(node: Node) -> str:
    """Return an SVG element's name; nothing for a comment or another program's element."""
    name = node.tag if isinstance(node.tag, str) else ""
    name = name.removeprefix(f"{{{SVG_NAMESPACE}}}")
    return "" if name.startswith("{") else name


def href_of(node: Node) -> str:
    return str(node.get(HREFS[0]) or node.get(HREFS[1]) or "").strip()


def references(node: Node) -> list[str]:
    """Return the ids that one element needs in order to be drawn."""
    names = [n for value in node.values() if "url(" in value for n in _LOCAL_URL.findall(value)]
    if name_of(node) == "style":
        names += _LOCAL_URL.findall(node.text or "")
    href = href_of(node)
    return [*names, href[1:]] if href.startswith("#") and name_of(node) != "a" else names


def nodes_by_id(root: Node) -> dict[str, Node]:
    return {node.get("id"): node for node in reversed(root.xpath("//*[@id]"))}


def check_references(root: Node) -> None:
    """Refuse an SVG whose copies of copies come to more than a plain one may hold."""
    named = nodes_by_id(root)
    weights: dict[Node, tuple[int, int]] = {}

    def weigh(node: Node, depth: int) -> tuple[int, int]:
        if depth > MAX_NESTING:
            raise too_deep()
        if weights.get(node) == (0, 0):
            raise RefusedError("an element is a copy of itself; delete it")
        if node not in weights:
            weights[node] = (0, 0)
            parts = [*node.iterchildren("*"), *(named[n] for n in references(node) if n in named)]
            found = [(0, 0), *(weigh(part, depth + 1) for part in parts)]
            own = 1 + (sum(map(len, node.values())) + len(node.text or "")) // BYTES_PER_ELEMENT
            weights[node] = own + sum(w for w, _ in found), 1 + max(height for _, height in found)
            check_count(weights[node][0], MAX_XML_NODES, "elements, counting copies")
        return weights[node]

    if weigh(root, 1)[1] > MAX_NESTING:
        raise too_deep()


def make_safe(root: Node, *, nested: bool = False) -> Node:
    """Strip an element, in place, of all that is not plain drawing."""
    for node in list(root.iter()):
        name = name_of(node)
        if name not in _KEPT and not name.startswith("fe"):
            if node is not root:
                _remove(node)
            continue
        href = href_of(node)
        for key, value in node.items():
            if key.lower().startswith("on") or key.rpartition("}")[2] in ("href", "base"):
                del node.attrib[key]
            elif "(" in value or "@" in value:
                node.set(key, _FOREIGN_CSS.sub("none", value))
        if name == "style":
            node.text = _FOREIGN_CSS.sub("", node.text or "")
        # For a picture even `#name` would be tried as a file.
        if name in ("image", "feImage"):
            if url := safe_url(href, nested=nested):
                node.set("href", url)
        elif href.startswith("#") and name != "a":
            node.set("href", href)
    return root


def safe_url(url: str, *, nested: bool = False) -> str | None:
    """Return a `data:` URL of a checked picture, or None for any other URL."""
    head, _, body = url.partition(",")
    if not head.startswith("data:"):
        return None
    try:
        data = unquote_to_bytes(body)
        data = base64.b64decode(data + b"==") if head.endswith(";base64") else data
        if "svg" not in head or nested:
            return picture_url(data)
        check_references(root := parse_xml(data))
        return data_url(etree.tostring(make_safe(root, nested=True)), "image/svg+xml")
    except ValueError, RefusedError, etree.LxmlError:
        return None


def _remove(node: Node) -> None:
    parent, before = node.getparent(), node.getprevious()
    if node.tail and before is not None:
        before.tail = (before.tail or "") + node.tail
    elif node.tail:
        parent.text = (parent.text or "") + node.tail
    parent.remove(node)
