"""Running a model's ONNX graphs: tokens from latents, and latents from tokens."""

import os
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from inklay.core.arrays import Floats, Ints
from inklay.core.errors import UsageError
from inklay.core.files import StrPath
from inklay.generate import tokens as codes
from inklay.generate.tokens import ANY_NUMBER, CLASS, FIELDS
from inklay.models.layout_file import PRIOR_WIDTH, damaged_model, read_model_file
from inklay.models.session import open_session

# Layouts decoded together: enough to keep matrix products efficient as the short ones finish.
BATCH = 512
MAX_TEMPERATURE = 10
GREEDY = 1e-3


@dataclass(frozen=True)
class Sampling:
    """How each class and edge is drawn. `top_p` is the nucleus; None takes the model's own."""

    temperature: float = 1.0
    top_p: float | None = None

    def __post_init__(self) -> None:
        if not 0 <= self.temperature <= MAX_TEMPERATURE:
            raise UsageError(f"temperature is 0 to {MAX_TEMPERATURE}, not {self.temperature}")
        if self.top_p is not None and not 0 < self.top_p <= 1:
            raise UsageError(f"top-p is above 0 and at most 1, not {self.top_p}")


@dataclass(frozen=True)
class Drafts:
    """What some layouts start from. All but the first three fields are the same for all."""

    aspects: Floats
    latents: Floats  # (layouts, 1, latent), or a latent for each box if not autoregressive
    totals: Ints  # boxes in all, or ANY_NUMBER
    given: Ints  # (boxes, 5): the opening tokens
    wanted: Ints  # (classes,): the least number of new boxes of each class
    sequence: Sequence[int] = ()  # the classes of the first new boxes, where their order is set
    steered: bool = False
    same_noise: bool = False  # whether equal latents must give equal layouts

    def part(self, rows: slice | Ints) -> Drafts:
        return replace(
            self, aspects=self.aspects[rows], latents=self.latents[rows], totals=self.totals[rows]
        )


class Graphs:
    """A model file, opened."""

    def __init__(self, model: StrPath) -> None:
        file = read_model_file(model)
        self.name, self.spec, self.shape = model, file.spec, file.spec.architecture
        self.class_count = len(file.spec.categories)
        self._graphs = file.graphs
        self._sessions: dict[str, Any] = {}

    def decode(self, drafts: Drafts, sampling: Sampling, seed: int) -> list[Ints]:
        """Return each layout's tokens, `(boxes, 5)`. The result is the same on any core count."""

        def batch(start: int) -> list[Ints]:
            rng = np.random.default_rng([seed, 0 if drafts.same_noise else start, 1])
            return self._write(drafts.part(slice(start, start + BATCH)), sampling, rng)

        self._session("decoder")
        pool = ThreadPoolExecutor(os.process_cpu_count())
        try:
            batches = pool.map(batch, range(0, len(drafts.totals), BATCH))
            return [tokens for written in batches for tokens in written]
        finally:
            pool.shutdown(cancel_futures=True)

    def decoder_attention(self, drafts: Drafts) -> Floats:
        """Return `(blocks, heads, slots, slots)` while a draft's `given` boxes are written."""
        seen: list[Floats] = []
        self._write(drafts, Sampling(), np.random.default_rng(0), seen)
        width = seen[-1].shape[-1]
        rows = [np.pad(row[0], [(0, 0)] * 3 + [(0, width - row.shape[-1])]) for row in seen]
        return np.concatenate(rows, 2)

    def encode(self, tokens: Ints, aspect: float) -> tuple[Floats, Floats, Floats]:
        """Return one layout's posterior mean and log variance, and the attention weights."""
        pooled = self.shape.autoregressive
        if pooled:
            tokens = np.vstack([codes.boundary_token(self.class_count), tokens])
        cues = self._plain_cues(np.array([[aspect]]), len(tokens))
        mean, log_variance, attention = self._run("encoder", {"tokens": tokens[None], "cues": cues})
        carrying = slice(1 if pooled else None)
        return mean[0, carrying], log_variance[0, carrying], attention[0]

    def prior(self, lengths: Ints, rng: np.random.Generator) -> Floats:
        """Draw `lengths` latents for each layout, `(layouts, longest, latent)`."""
        size = len(lengths), int(lengths.max()), max(self.shape.latent, 1)
        latents = rng.standard_normal(size, np.float32) * bool(self.shape.latent)
        if mixture := self.spec.prior:
            chances = np.divide(mixture.weights, sum(mixture.weights))
            picks = rng.choice(len(chances), size[:2], p=chances)
            latents *= np.array(mixture.spreads, np.float32)[picks]
            latents += np.array(mixture.means, np.float32)[picks]
        elif self.shape.learned_prior:
            previous = np.zeros_like(latents[:, 0])
            state = np.zeros((len(lengths), 2 * PRIOR_WIDTH), np.float32)
            for slot in range(size[1]):
                remaining = (lengths - slot).clip(0).astype(np.float32)
                inputs = {"previous": previous, "remaining": remaining, "state": state}
                mean, log_variance, state = self._run("prior", inputs)
                previous = latents[:, slot] = mean + latents[:, slot] * np.exp(log_variance / 2)
        return latents

    def _write(
        self,
        drafts: Drafts,
        sampling: Sampling,
        rng: np.random.Generator,
        attention: list[Floats] | None = None,
    ) -> list[Ints]:
        top_p = sampling.top_p or self.shape.top_p
        settings = np.array([max(sampling.temperature, GREEDY), top_p], np.float32)
        write = self._box_by_box if self.shape.autoregressive else self._all_at_once
        return write(drafts, settings, rng, attention)

    def _box_by_box(
        self,
        drafts: Drafts,
        settings: Floats,
        rng: np.random.Generator,
        attention: list[Floats] | None,
    ) -> list[Ints]:
        count, given, shape = len(drafts.totals), len(drafts.given), self.shape
        longest = max(len(self.spec.lengths), given, int(drafts.totals.max()))
        if attention is not None:
            longest = given + 1  # the start and the given boxes are all that is read
        tokens = np.tile(codes.boundary_token(self.class_count), (count, longest + 1, 1))
        wanted = np.tile(np.r_[drafts.wanted, 0], (count, 1))
        lengths, live = np.full(count, longest), np.arange(count)
        empty = np.zeros((count, shape.heads, 0, shape.width // shape.heads), np.float32)
        cache = [empty] * (2 * shape.blocks)
        for position in range(longest):
            totals, owed = drafts.totals[live, None], wanted[live, None, :-1]
            remaining = np.where(totals == ANY_NUMBER, ANY_NUMBER, totals - max(position, given))
            allowed = codes.allowed_classes(owed, remaining)
            allowed[..., -1] &= position > 0
            if 0 <= position - given < len(drafts.sequence):
                allowed &= np.arange(self.class_count + 1) == drafts.sequence[position - given]
            cues = codes.to_cues(
                drafts.aspects[live, None],
                owed,
                remaining,
                steered=drafts.steered,
                given=drafts.steered and 0 < position <= given,
            )
            inputs = {
                "tokens": tokens[live, : position + 1],
                "latent": drafts.latents[live],
                "cues": cues,
                "allowed": allowed,
                "noise": _noise(drafts, 1, rng)[live],
                "sampling": settings,
                **{f"cache{index}": past for index, past in enumerate(cache)},
            }
            written, weights, *cache = self._run("decoder", inputs)
            if attention is not None:
                attention.append(weights)
            if position < given:
                tokens[:, position + 1] = drafts.given[position]
                continue
            tokens[live, position + 1] = written[:, 0]
            classes = written[:, 0, CLASS]
            wanted[live, classes] = (wanted[live, classes] - 1).clip(0)
            going = classes < self.class_count
            if not going.all():
                lengths[live[~going]] = position
                live, cache = live[going], [past[going] for past in cache]
                if not len(live):
                    break
        return [row[1 : length + 1] for row, length in zip(tokens, lengths, strict=True)]

    def _all_at_once(
        self,
        drafts: Drafts,
        settings: Floats,
        rng: np.random.Generator,
        attention: list[Floats] | None,
    ) -> list[Ints]:
        given = len(drafts.given)
        result: dict[int, Ints] = {}
        noise = _noise(drafts, int(drafts.totals.max()), rng)
        asked = list(drafts.sequence) or np.repeat(np.arange(self.class_count), drafts.wanted)
        for total in np.unique(drafts.totals).tolist():
            rows = np.flatnonzero(drafts.totals == total)
            allowed = np.ones((len(rows), total, self.class_count + 1), bool)
            allowed[..., -1] = False
            allowed[:, given : given + len(asked), :-1] = np.eye(self.class_count)[asked]
            inputs = {
                "latent": drafts.latents[rows, :total],
                "cues": self._plain_cues(drafts.aspects[rows, None], total),
                "allowed": allowed,
                "noise": noise[rows, :total],
                "sampling": settings,
            }
            written, weights = self._run("decoder", inputs)
            if attention is not None:
                attention.append(weights)
            written[:, :given] = drafts.given
            result.update(zip(rows.tolist(), written, strict=True))
        return [result[row] for row in range(len(result))]

    def _plain_cues(self, aspects: Floats, slots: int) -> Floats:
        remaining = np.full((len(aspects), slots), ANY_NUMBER)
        return codes.to_cues(aspects, np.zeros((*remaining.shape, self.class_count)), remaining)

    def _session(self, graph: str) -> Any:
        if graph not in self._sessions:
            # ONNX Runtime's errors share no base class but Exception.
            try:
                self._sessions[graph] = open_session(self._graphs[graph], threads=1)
            except Exception as error:
                raise damaged_model(self.name, error) from error
        return self._sessions[graph]

    def _run(self, graph: str, inputs: Mapping[str, Any]) -> list[Any]:
        session = self._session(graph)
        try:
            return list(session.run(None, inputs))
        except MemoryError:
            raise
        except Exception as error:
            raise damaged_model(self.name, error) from error


def _noise(drafts: Drafts, slots: int, rng: np.random.Generator) -> Floats:
    """Return uniform noise in (0, 1]: a 0 would pick the first choice even if it is ruled out."""
    count = len(drafts.totals)
    noise = 1 - rng.random((slots, 1 if drafts.same_noise else count, FIELDS), np.float32)
    return np.broadcast_to(noise.swapaxes(0, 1), (count, slots, FIELDS))
