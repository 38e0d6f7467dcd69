"""A trained layout model: sampling, completing, encoding, decoding and interpolating."""

import functools
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from inklay.core.arrays import Floats, Ints
from inklay.core.boxes import intersections
from inklay.core.errors import InputError, UsageError
from inklay.core.files import StrPath
from inklay.core.layout import MAX_ELEMENTS, Layout, LayoutSet, merged_categories, page_size
from inklay.generate import tokens as codes
from inklay.generate.decoding import Drafts, Graphs, Sampling
from inklay.generate.ordering import in_order
from inklay.generate.redrawing import overlap, redrawn

MAX_SAMPLES = 1_000_000
TRIES, MAX_TRIES = 8, 1000
# Three times what 80% of samples stay under: next to nothing on documents, and on photos, where
# overlap is no fault, more than almost any has.
USUAL_SAMPLES, USUAL_SHARE, LEEWAY = 64, 0.8, 3
# Little randomness besides the latent's, so that what changes between frames is the latent's doing.
STEADY = Sampling(temperature=0.3)


@dataclass(frozen=True)
class Wish:
    """The boxes that a layout must get: exactly `classes`, or `count` boxes that include them.

    `classes` counts by name, `{"figure": 1, "text": 3}`, and leaves their order to the model; or
    it is a list of names, which the boxes then have in that order.
    """

    classes: Mapping[str, int] | Sequence[str] = ()
    count: int | None = None


class Posterior(NamedTuple):
    """A diagonal Gaussian, `(1, latent)`, or `(boxes, latent)` if not autoregressive."""

    mean: Floats
    log_variance: Floats


class LayoutModel:
    """A Variational Transformer Network, from a shipped model's name or a model file."""

    def __init__(self, model: StrPath) -> None:
        self.graphs = Graphs(model)
        self.spec, self.shape = self.graphs.spec, self.graphs.shape
        self.classes = tuple(self.spec.categories)
        self._pages = np.array(self.spec.pages)

    def sample(
        self,
        n: int = 1,
        *,
        wish: Wish | None = None,
        size_wh: tuple[float, float] | None = None,
        sampling: Sampling | None = None,
        seed: int = 0,
    ) -> LayoutSet:
        """Return `n` new layouts, on pages of `size_wh` or else of the training data's sizes."""
        rng = _generator(n, seed)
        if size_wh is None:
            chances = self._pages[:, 2] / self._pages[:, 2].sum()
            sizes = self._pages[rng.choice(len(chances), n, p=chances), :2]
        else:
            sizes = self._sizes(size_wh, n)
        drafts = self._drafts(sizes, None, wish or Wish(), rng)
        return self._layouts(self.graphs.decode(drafts, sampling or Sampling(), seed), sizes)

    def complete(
        self,
        partial: Layout | Iterable[Layout],
        n: int = 1,
        *,
        wish: Wish | None = None,
        sampling: Sampling | None = None,
        tries: int = TRIES,
        seed: int = 0,
    ) -> LayoutSet:
        """Return `n` layouts for each of `partial` that start with its boxes, exactly as they are.

        `wish` is for the boxes to add. Without one the model decides, and may add none. A
        completion that overlaps far more than this model's samples usually do is drawn again;
        after `tries` draws the best is kept.
        """
        if not 1 <= tries <= MAX_TRIES:
            raise UsageError(f"tries is 1 to {MAX_TRIES}, not {tries}")
        rng, whole = _generator(n, seed), []
        for page in [partial] if isinstance(partial, Layout) else partial:
            draw = functools.partial(self._completed, page, wish or Wish(), sampling, rng)
            whole += redrawn(draw, n, tries, overlap(page) + LEEWAY * self._usual_overlap)
        categories = self.spec.categories
        if isinstance(partial, LayoutSet):
            categories = merged_categories([partial.categories, categories])
        return LayoutSet(whole, categories)

    def encode(self, layout: Layout) -> Posterior:
        """Return the distribution of latents that stand for `layout`."""
        return self._encoded(layout)[1]

    def draw_latents(self, n: int, *, seed: int = 0) -> list[Floats]:
        """Return `n` latents from the prior, each shaped as a `Posterior`'s mean."""
        self._need_latent()
        rng = _generator(n, seed)
        drafts = self._drafts(self._sizes(None, n), None, Wish(), rng)
        pooled = self.shape.autoregressive
        pairs = zip(drafts.latents, drafts.totals, strict=True)
        return [latent if pooled else latent[:total] for latent, total in pairs]

    def decode(
        self,
        latents: Sequence[Floats],
        *,
        size_wh: tuple[float, float] | None = None,
        sampling: Sampling = STEADY,
        seed: int = 0,
    ) -> LayoutSet:
        """Return a layout for each latent. All share their noise, so only the latents differ."""
        self._need_latent()
        _generator(len(latents), seed)
        sizes = self._sizes(size_wh, len(latents))
        return self._layouts(self.graphs.decode(self._plain(latents, sizes), sampling, seed), sizes)

    def interpolate(
        self,
        ends: tuple[Layout, Layout] | None = None,
        n: int = 8,
        *,
        sampling: Sampling = STEADY,
        seed: int = 0,
    ) -> LayoutSet:
        """Decode `n` even steps on the line between two layouts' latents, or two random ones."""
        if not 2 <= n <= MAX_SAMPLES:
            raise UsageError(f"an interpolation has 2 to {MAX_SAMPLES:,} layouts, not {n}")
        first, last = (
            [self.encode(e).mean for e in ends] if ends else self.draw_latents(2, seed=seed)
        )
        # With a latent for each box, those without a partner come or go one by one.
        start, end = np.vstack([first, last[len(first) :]]), np.vstack([last, first[len(last) :]])
        latents = [
            (start + share * (end - start))[: round(len(first) + share * (len(last) - len(first)))]
            for share in np.linspace(0, 1, n).tolist()
        ]
        size_wh = ends[0].size_wh if ends else None
        return self.decode(latents, size_wh=size_wh, sampling=sampling, seed=seed)

    def attention(self, layout: Layout) -> tuple[Layout, dict[str, Floats]]:
        """Return `layout` in the model's order, and `(blocks, heads, slots, slots)` by stack.

        An autoregressive model has a slot for the start before those of the boxes.
        """
        latent, maps = np.zeros((1, 1)), {}
        if self.shape.latent:
            layout, (latent, _), maps["encoder"] = self._encoded(layout)
        else:
            layout = self._ordered(layout)
        drafts = self._plain([latent], np.array([layout.size_wh]))
        maps["decoder"] = self.graphs.decoder_attention(replace(drafts, given=self._tokens(layout)))
        return layout, maps

    def _completed(
        self, page: Layout, wish: Wish, sampling: Sampling | None, rng: np.random.Generator, n: int
    ) -> list[Layout]:
        sizes = self._sizes(page.size_wh, n)
        drafts = self._drafts(sizes, page if len(page) else None, wish, rng)
        written = self.graphs.decode(drafts, sampling or Sampling(), int(rng.integers(1 << 62)))
        return [
            replace(page, labels=page.labels + new.labels, boxes=np.vstack([page.boxes, new.boxes]))
            for new in self._layouts([tokens[len(page) :] for tokens in written], sizes)
        ]

    @functools.cached_property
    def _usual_overlap(self) -> float:
        return float(np.quantile(list(map(overlap, self.sample(USUAL_SAMPLES))), USUAL_SHARE))

    def _encoded(self, layout: Layout) -> tuple[Layout, Posterior, Floats]:
        self._need_latent()
        layout = self._ordered(layout)
        aspect = float(self._aspects(np.array([layout.size_wh]))[0])
        mean, log_variance, attention = self.graphs.encode(self._tokens(layout), aspect)
        return layout, Posterior(mean, log_variance), attention

    def _drafts(
        self, sizes: Floats, partial: Layout | None, wish: Wish, rng: np.random.Generator
    ) -> Drafts:
        n, pooled = len(sizes), self.shape.autoregressive
        given = np.empty((0, codes.FIELDS), int) if partial is None else self._tokens(partial)
        wanted, new = self._wanted(wish, len(given))
        steered = pooled and (partial is not None or new is not None)
        if new is not None:
            totals = np.full(n, len(given) + new)
        elif pooled:
            totals = np.full(n, codes.ANY_NUMBER)
        else:
            counts = np.array(self.spec.lengths[len(given) :], float)
            more = rng.choice(len(counts), n, p=counts / counts.sum()) + 1 if counts.any() else 0
            totals = np.full(n, len(given)) + more
        latents = self.graphs.prior(np.ones(n, int) if pooled else totals, rng) * (not steered)
        if partial is not None and not pooled:
            latents[:, : len(given)] = self.encode(partial).mean
        listed = () if isinstance(wish.classes, Mapping) else wish.classes
        sequence = [self.classes.index(name) for name in listed]
        return Drafts(self._aspects(sizes), latents, totals, given, wanted, sequence, steered)

    def _plain(self, latents: Sequence[Floats], sizes: Floats) -> Drafts:
        pooled, width = self.shape.autoregressive, max(self.shape.latent, 1)
        rows = [np.atleast_2d(latent) for latent in latents]
        most = 1 if pooled else MAX_ELEMENTS
        for row in rows:
            if row.shape[1:] != (width,) or not 1 <= len(row) <= most or not np.isfinite(row).all():
                raise UsageError(f"a latent is up to {most} by {width} finite numbers: {row.shape}")
        lengths = np.array([len(row) for row in rows])
        padded = np.zeros((len(rows), lengths.max(), width), np.float32)
        padded[np.arange(lengths.max()) < lengths[:, None]] = np.concatenate(rows)
        return Drafts(
            self._aspects(sizes),
            padded,
            np.full(len(rows), codes.ANY_NUMBER) if pooled else lengths,
            given=np.empty((0, codes.FIELDS), int),
            wanted=np.zeros(len(self.classes), int),
            same_noise=True,
        )

    def _wanted(self, wish: Wish, given: int) -> tuple[Ints, int | None]:
        """Return the least number of new boxes of each class, and of all where that is fixed."""
        asked = Counter(wish.classes)
        if unknown := self._unknown(asked):
            raise UsageError(unknown)
        if min(asked.values(), default=1) < 1:
            raise UsageError("ask for at least one box of each class that you name")
        new = wish.count if wish.count is not None else asked.total() or None
        if new is not None and not max(asked.total(), 1) <= new <= MAX_ELEMENTS - given:
            raise UsageError(
                f"cannot place {new} boxes: ask for at least one, for no fewer than the classes "
                f"name, and for at most {MAX_ELEMENTS} on a page"
            )
        return np.array([asked[name] for name in self.classes]), new

    def _unknown(self, labels: Iterable[str]) -> str | None:
        if strangers := set(labels).difference(self.classes):
            return f"the model has no class {min(strangers)!r}; it has {', '.join(self.classes)}"
        return None

    def _ordered(self, layout: Layout) -> Layout:
        self._tokens(layout)
        return in_order(layout, self.spec.order)

    def _tokens(self, layout: Layout) -> Ints:
        name, boxes = layout.name or "the layout", layout.unit_boxes
        if unknown := self._unknown(layout.labels):
            raise InputError(f"{name}: {unknown}")
        if not 1 <= len(layout) <= MAX_ELEMENTS:
            raise InputError(f"{name}: has {len(layout)} boxes; give 1 to {MAX_ELEMENTS}")
        if not np.isfinite(boxes).all() or not intersections(boxes, np.array([0, 0, 1, 1])).all():
            raise InputError(f"{name}: a box is empty or off the page; mend or remove it")
        classes = np.array([self.classes.index(label) for label in layout.labels])
        return codes.to_tokens(classes, boxes, self.shape.steps)

    def _layouts(self, written: Sequence[Ints], sizes: Floats) -> LayoutSet:
        tokens, lengths = np.concatenate(written), [len(layout) for layout in written]
        pages = np.tile(sizes, 2).repeat(lengths, 0)
        boxes = np.minimum((codes.to_unit_boxes(tokens, self.spec) * pages).round(6), pages)
        labels = [self.classes[index] for index in tokens[:, codes.CLASS].tolist()]
        ends = np.cumsum(lengths).tolist()
        layouts = [
            Layout(tuple(labels[end - length : end]), boxes[end - length : end], (width, height))
            for end, length, (width, height) in zip(ends, lengths, sizes.tolist(), strict=True)
        ]
        return LayoutSet(layouts, self.spec.categories, ordered=self.shape.autoregressive)

    def _sizes(self, size_wh: tuple[float, float] | None, n: int) -> Floats:
        return np.tile(self._pages[0, :2] if size_wh is None else page_size(size_wh), (n, 1))

    def _aspects(self, sizes: Floats) -> Floats:
        """Return width over height, kept to what training saw; beyond it layouts stretch."""
        known = self._pages[:, 0] / self._pages[:, 1]
        return np.asarray((sizes[:, 0] / sizes[:, 1]).clip(known.min(), known.max()))

    def _need_latent(self) -> None:
        if not self.shape.latent:
            raise UsageError(f"{self.graphs.name}: this model has no latent; use one that has")


def _generator(n: int, seed: int) -> np.random.Generator:
    if not 1 <= n <= MAX_SAMPLES:
        raise UsageError(f"ask for 1 to {MAX_SAMPLES:,} layouts, not {n}")
    if seed < 0:
        raise UsageError(f"a seed cannot be negative, as {seed} is")
    return np.random.default_rng(seed)
