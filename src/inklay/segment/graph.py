"""The graph of atoms that the grouping network reads: what each is, and how they lie."""

from dataclasses import dataclass

import cv2
import numpy as np

from inklay.core import boxes as bx
from inklay.core.arrays import Floats, Ints
from inklay.core.features import columns, pair_geometry
from inklay.core.quads import quad_sides
from inklay.ink.atoms import TOUCHING, Atoms
from inklay.ink.masks import Components, majority
from inklay.ink.measure import InkMeasures
from inklay.ink.note import Note

NEIGHBOURS = 12
# Beyond neighbours, pairs are judged among the heaviest atoms only.
LANDMARKS = 150
LANDMARK_REACH = 0.5  # of the page's mean side
# Ink within twice these distances runs together into blobs, in line heights.
BLOB_RADII = (0.12, 0.25, 0.42, 0.7)
PICTURE_SIDE = 96
USUAL_MARGIN, LEAST_MARGIN = 0.03, 30  # of the ink's mean side, and in working pixels
COARSE = 3  # blobs and rooms are found on every third pixel


@dataclass(frozen=True)
class AtomGraph:
    """The network's inputs. Lengths are shares of the page's mean side."""

    nodes: Floats  # (N, features)
    boxes: Floats  # (N, 4)
    mass: Floats  # (N,), summing to 1
    neighbours: Ints  # (N, NEIGHBOURS)
    edges: Floats  # (N, NEIGHBOURS, features)
    pairs: Ints  # (P, 2)
    pair_features: Floats  # (P, features)
    picture: Floats  # (3, side, side): where there are words, other strokes, and any ink
    spots: Floats  # (N, 2): where on that picture each atom is, from -1 to 1

    @property
    def is_text(self) -> Floats:
        return self.nodes[:, 0]


def build_graph(note: Note) -> AtomGraph:
    atoms, unit = note.atoms, note.line_height
    page = _used_part(atoms)
    side = float(np.sqrt(bx.areas(page)))
    measures = InkMeasures.of(atoms.labels, len(atoms), note.ink, atoms.strokes)
    mass = measures.mass / measures.mass.sum()
    regions, region_features = _regions(atoms, note.strokes, measures, unit)
    gap, contact = atoms.gaps, 2 * atoms.frontiers.total()
    apart = bx.distances(atoms.boxes[:, None].astype("f4"), atoms.boxes.astype("f4"))
    neighbours = _neighbours(apart / unit, gap / unit, contact / unit, atoms.line >= 0, mass)

    def describe(first: Ints, second: Ints) -> Floats:
        first, second = np.broadcast_arrays(first, second)
        adjacent = contact[first, second] > 0
        return columns(
            pair_geometry(atoms.boxes[first], atoms.boxes[second], unit),
            adjacent,
            np.arcsinh(4 * np.where(adjacent, gap[first, second], apart[first, second]) / unit),
            gap[first, second] < TOUCHING,
            np.log1p(contact[first, second] / unit),
            4 * apart[first, second] / side,
            (atoms.line[first] == atoms.line[second]) & (atoms.line[first] >= 0),
            regions[first] == regions[second],
            2 * np.linalg.norm(measures.colour[first] - measures.colour[second], axis=-1),
            np.abs(np.log(measures.stroke_width[first] / measures.stroke_width[second])),
            lead=first.ndim,
        )

    landmarks = np.argsort(-mass * np.where(atoms.line >= 0, 3, 1), kind="stable")[:LANDMARKS]
    pairs = landmarks[np.stack(np.triu_indices(len(landmarks)), axis=1)]
    pairs = pairs[apart[pairs[:, 0], pairs[:, 1]] < LANDMARK_REACH * side]
    return AtomGraph(
        nodes=columns(_describe_atoms(note, measures, gap, page), region_features),
        boxes=((atoms.boxes - np.tile(page[:2], 2)) / side).astype(np.float32),
        mass=mass.astype(np.float32),
        neighbours=neighbours,
        edges=describe(np.arange(len(atoms))[:, None], neighbours),
        pairs=pairs,
        pair_features=describe(pairs[:, 0], pairs[:, 1]),
        picture=_picture(atoms, page),
        spots=(2 * bx.centres(bx.relative_to(page, atoms.boxes)) - 1).astype(np.float32),
    )


def _used_part(atoms: Atoms) -> Ints:
    """Return the box that counts as the page. The network learned from pages that are full."""
    inked = bx.bounds(atoms.boxes)
    margin = max(USUAL_MARGIN * float(bx.areas(inked)) ** 0.5, LEAST_MARGIN)
    return np.asarray(bx.grown(inked, margin).clip(0, atoms.labels.shape[::-1] * 2), int)


def _picture(atoms: Atoms, page: Ints) -> Floats:
    window = np.s_[page[1] : page[3] : 2, page[0] : page[2] : 2]
    labels, strokes = atoms.labels[window], atoms.strokes[window]
    words = np.r_[False, atoms.line >= 0].take(labels)
    layers = np.dstack([words, strokes & ~words, labels > 0]).astype(np.float32)
    small = cv2.resize(layers, (PICTURE_SIDE,) * 2, interpolation=cv2.INTER_AREA)
    return 2 * small.transpose(2, 0, 1)


def _describe_atoms(note: Note, measures: InkMeasures, gap: Floats, page: Ints) -> Floats:
    atoms, unit = note.atoms, note.line_height
    side = np.sqrt(bx.areas(page))
    is_text = atoms.line >= 0
    size = bx.sizes(atoms.boxes)
    line_sides = quad_sides(note.lines)
    line_size = np.vstack([line_sides, [unit, unit]])[atoms.line]
    usual = is_text if is_text.any() else ~is_text
    along, across, angle = measures.axes
    slender = 1 - across / along
    colour = measures.colour
    cell = np.bincount(atoms.nearest[::4, ::4].ravel(), minlength=len(atoms) + 1)[1:] * 16
    inked = bx.bounds(atoms.boxes)
    return columns(
        is_text,
        np.log(size / unit),
        np.log(line_size / unit) * (1, 2),
        np.full(len(atoms), np.log(40 * unit / side)),
        np.full(len(atoms), np.log(is_text.sum() + 5) - 4),
        np.full(len(atoms), 2 * measures.mass[is_text].sum() / measures.mass.sum() - 1),
        np.log(measures.area / unit**2) / 2,
        2 * measures.area / size.prod(axis=1),
        measures.stroke_area / measures.area,
        2 * np.log(measures.stroke_width / np.median(measures.stroke_width[usual])),
        np.log(along / unit),
        np.log(across / measures.stroke_width),
        slender,
        slender * np.cos(2 * angle),
        slender * np.abs(np.sin(2 * angle)),
        3 * (measures.centre - bx.centres(atoms.boxes)) / size,
        2 * colour.mean(axis=1),
        2 * np.ptp(colour, axis=1),
        2 * np.linalg.norm(colour - np.median(colour[usual], axis=0), axis=1),
        np.log((cell + 16) / measures.area) / 2,
        np.arcsinh(4 * gap.min(axis=1).clip(max=side) / unit),
        3 * ((measures.centre - inked[:2]) / bx.sizes(inked) - 0.5),
        np.exp(-np.abs(atoms.boxes - page).min(axis=1) / 15),
    )


def _regions(
    atoms: Atoms, strokes: Components, measures: InkMeasures, unit: float
) -> tuple[Ints, Floats]:
    """Return the regions that each atom lies in, `(N, kinds)`, and what they are like.

    The kinds: connected strokes, blobs at several distances, the inside of a closed frame, and
    the room between long strokes.
    """
    labels = atoms.labels[::COARSE, ::COARSE]
    distance = atoms.distance[::COARSE, ::COARSE]
    long = bx.sizes(strokes.boxes).max(axis=1) > 3 * unit
    drawn = strokes.select(long) & np.r_[False, atoms.line < 0].take(atoms.labels)
    walls = cv2.dilate(drawn.view(np.uint8), np.ones((9, 9), np.uint8))[::COARSE, ::COARSE].copy()
    outer = cv2.findContours(walls, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    framed = cv2.drawContours(np.zeros_like(walls), outer, -1, (1,), cv2.FILLED)
    masks = [*(distance < max(radius * unit, 2) for radius in BLOB_RADII), framed > 0, walls == 0]

    inked = labels > 0
    owner = labels[inked] - 1
    found = [(strokes.labels[tuple(measures.anchor.T)], strokes, 1)]
    for parts in map(Components.of, masks):
        found.append((majority(owner, parts.labels[inked], len(atoms))[0], parts, COARSE))
    names, features = [], []
    for region, parts, step in found:
        # An atom in no region of this kind gets a name that nothing else has.
        names.append(np.where(region > 0, region, -1 - np.arange(len(atoms))))
        size = bx.sizes(parts.boxes[region]).clip(min=1)
        text = np.bincount(region, atoms.line >= 0)[region]
        described = columns(
            np.log(size * step / unit) / 2,
            2 * parts.areas[region] / size.prod(axis=1),
            np.log1p(text) / 2,
        )
        features.append(described * (region > 0)[:, None])
    return np.stack(names, axis=1), columns(*features)


def _neighbours(apart: Floats, gap: Floats, contact: Floats, is_text: Ints, mass: Floats) -> Ints:
    """Choose atoms that are near, face this one, are heavy, or are text beside text."""
    cost = np.log(np.where(contact > 0, gap, apart + 0.7) + 0.4) - 0.6 * np.log1p(contact)
    cost -= 0.25 * np.log(mass) + 0.7 * np.outer(is_text, is_text)
    np.fill_diagonal(cost, 1e9)
    count = min(NEIGHBOURS, len(cost))
    return np.argpartition(cost, count - 1, axis=1)[:, np.arange(NEIGHBOURS) % count]
