"""The training loop, on one process or on several through Accelerate."""

import math
import time
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import msgspec
import numpy as np
import torch
from accelerate import Accelerator, DistributedDataParallelKwargs

from inklay.core.errors import InputError, UsageError
from inklay.core.files import StrPath, write_atomically
from inklay.core.layout import LayoutSet
from inklay.models.layout_file import ModelFile, model_file_bytes
from inklay.training.layouts.batches import Batch, Variety, make_batch
from inklay.training.layouts.checkpoint import Progress, RunState, start_from
from inklay.training.layouts.data import TrainingData, prepare
from inklay.training.layouts.fitted_prior import fit_prior
from inklay.training.layouts.graphs import export_graphs
from inklay.training.layouts.network import Network
from inklay.training.layouts.objective import Losses, Objective
from inklay.training.layouts.recipe import Budget, Recipe
from inklay.training.muon import Muon

# Validation and a checkpoint come after this share of the budget or this long, if sooner.
CHECK_SHARE = 0.05
CHECK_SECONDS = 120


@dataclass(frozen=True)
class Job:
    """What a run reads and writes, and where it runs."""

    layouts: LayoutSet
    output: Path
    validation: LayoutSet | None = None
    start_from: StrPath | None = None  # a model to tune
    restart: bool = False  # whether to discard a checkpoint instead of resuming it
    cpu: bool = False  # whether to leave a GPU unused

    @property
    def checkpoint(self) -> Path:
        return self.output.with_name(f"{self.output.name}.checkpoint")


def train(
    job: Job,
    recipe: Recipe | None = None,
    budget: Budget | None = None,
    report: Callable[[Progress], None] = lambda progress: None,
) -> Progress:
    """Train a model and write the weights with the least validation loss to `job.output`.

    An interrupted run leaves a checkpoint beside the output, and the same call resumes it.
    `report` is called after each step, in the main process only.
    """
    recipe = recipe or Recipe()
    data = prepare(job.layouts, job.validation, recipe)
    accelerator = Accelerator(
        cpu=job.cpu or not torch.accelerator.is_available(),
        kwargs_handlers=[DistributedDataParallelKwargs(static_graph=True)],
    )
    with torch.random.fork_rng(devices=[]):
        run = _Run(job, recipe, data, accelerator)
        if budget is None or budget == Budget():
            budget = recipe.default_budget(run.steps_per_epoch)
        run.spend(budget, report)
    if accelerator.is_main_process:
        write_atomically(job.output, model_file_bytes(run.best_model()))
        job.checkpoint.unlink(missing_ok=True)
    accelerator.end_training()
    return run.state.progress


class _Run:
    def __init__(self, job: Job, recipe: Recipe, data: TrainingData, accelerator: Accelerator):
        self.job, self.recipe, self.data, self.accelerator = job, recipe, data, accelerator
        if min(len(data.train), recipe.batch_size) < 2 * accelerator.num_processes - 1:
            raise UsageError("each process needs two layouts of a batch; use fewer processes")
        self.steps_per_epoch = math.ceil(len(data.train) / recipe.batch_size)
        self.variety = Variety(recipe.steered, recipe.jitter, 0.5 * recipe.mirror)
        torch.manual_seed(recipe.seed)
        self.network = Network(recipe.architecture, len(data.spec.categories), recipe.dropout)
        if job.start_from is not None:
            start_from(self.network, data.spec, job.start_from)
        self.objective = Objective(self.network).to(accelerator.device)
        name = f"{data.checksum():08x}{zlib.crc32(repr(recipe).encode()):08x}"
        self.state = RunState(self.objective, _optimisers(self.objective, recipe), Progress(name))
        if job.checkpoint.is_file() and not job.restart:
            self.state.restore(job.checkpoint)
        self._check_processes_agree()
        self.shared = accelerator.prepare(self.objective)
        # Finds out now, and not after the training, whether the output's folder can be written.
        self._save()

    def spend(self, budget: Budget, report: Callable[[Progress], None]) -> None:
        progress = self.state.progress
        started = time.perf_counter() - progress.seconds
        cpu_started = time.process_time() - progress.cpu_seconds
        checked_share, checked_seconds = progress.share, progress.seconds
        while progress.share < 1:
            self._step()
            progress.step += 1
            progress.epochs = progress.step / self.steps_per_epoch
            # Every process must take the same turns below, so all go by their mean clocks.
            clocks = [time.perf_counter() - started, time.process_time() - cpu_started]
            shared = torch.tensor(clocks, device=self.accelerator.device)
            progress.seconds, progress.cpu_seconds = self.accelerator.reduce(
                shared, "mean"
            ).tolist()
            spent = budget.share_spent(progress.epochs, progress.seconds, progress.cpu_seconds)
            progress.share = min(spent, 1.0)
            if (
                progress.share >= min(checked_share + CHECK_SHARE, 1)
                or progress.seconds >= checked_seconds + CHECK_SECONDS
            ):
                self._validate()
                self._save()
                checked_share, checked_seconds = progress.share, progress.seconds
            if self.accelerator.is_main_process:
                report(progress)

    def best_model(self) -> ModelFile:
        progress = self.state.progress
        assert progress.best is not None
        self.network.load_state_dict(self.state.best_weights)
        facts = {
            "layouts": len(self.data.train),
            "epochs": round(progress.epochs, 2),
            "steps": progress.step,
            "processes": self.accelerator.num_processes,
            "reconstruction_nats": round(progress.best[0], 2),
            "kl_nats": round(progress.best[1], 2),
            "parameters": sum(weight.numel() for weight in self.network.parameters()),
        }
        network = self.network.cpu().eval()
        prior = fit_prior(network, self.data.train) if self.recipe.fits_prior else None
        spec = msgspec.structs.replace(self.data.spec, prior=prior, training=facts)
        return ModelFile(spec, export_graphs(network))

    def _check_processes_agree(self) -> None:
        """Processes that resume at different steps would wait for each other for ever."""
        progress = self.state.progress
        own = [[zlib.crc32(progress.run.encode()), progress.step]]
        everyones = self.accelerator.gather(torch.tensor(own, device=self.accelerator.device))
        if (everyones != everyones[0]).any():
            raise InputError(
                f"{self.job.checkpoint}: the processes have different data, options or "
                "checkpoints; give every machine the same, or pass --restart"
            )

    def _step(self) -> None:
        recipe, progress = self.recipe, self.state.progress
        rank, processes = self.accelerator.process_index, self.accelerator.num_processes
        # All chance follows from the seed and the step, so a resumed run goes on exactly.
        epoch, turn = divmod(progress.step, self.steps_per_epoch)
        shuffled = np.random.default_rng([recipe.seed, epoch]).permutation(len(self.data.train))
        picks = shuffled[turn :: self.steps_per_epoch][rank::processes]
        rng = np.random.default_rng([recipe.seed, progress.step, rank, 1])
        torch.manual_seed(int(rng.integers(1 << 62)))
        batch = make_batch(self.data.train, picks, recipe.architecture, self.variety, rng)

        losses = self._losses(self.shared.train(), batch)
        paid = losses.divergence.clamp(min=recipe.free_nats)
        latent_terms = recipe.beta(progress.share) * paid + recipe.sketch_weight * losses.sketch
        loss = losses.reconstruction + latent_terms * batch.latent_layouts / batch.layouts
        if not loss.isfinite():
            raise InputError("training diverged; lower the learning rate and pass --restart")
        self.accelerator.backward(loss)
        torch.nn.utils.clip_grad_norm_(self.objective.parameters(), 1.0, foreach=True)
        for optimiser in self.state.optimisers:
            for group in optimiser.param_groups:
                group["lr"] = recipe.rate(progress.step, progress.share)
            optimiser.step()
            optimiser.zero_grad()

    def _losses(self, objective: Callable[[Batch], Losses], batch: Batch) -> Losses:
        device = self.accelerator.device
        with torch.autocast(device.type, torch.bfloat16, enabled=self.recipe.bfloat16):
            return objective(batch.to(device))

    @torch.no_grad()
    def _validate(self) -> None:
        corpus, progress = self.data.validation, self.state.progress
        torch.manual_seed(0)
        rng = np.random.default_rng(0)
        totals = np.zeros(2)
        self.objective.eval()
        parts = math.ceil(len(corpus) / self.recipe.batch_size)
        for picks in np.array_split(np.arange(len(corpus)), parts):
            batch = make_batch(corpus, picks, self.recipe.architecture, Variety(), rng)
            totals += [float(loss) * len(picks) for loss in self._losses(self.objective, batch)[:2]]
        reconstruction, divergence = (totals / len(corpus)).tolist()
        progress.reconstruction, progress.divergence = reconstruction, divergence
        cost = self.recipe.cost
        if progress.best is None or cost(reconstruction, divergence) < cost(*progress.best):
            progress.best = reconstruction, divergence
            weights = self.network.state_dict()
            self.state.best_weights = {name: value.clone() for name, value in weights.items()}

    def _save(self) -> None:
        if self.accelerator.is_main_process:
            self.state.save(self.job.checkpoint)


def _optimisers(objective: Objective, recipe: Recipe) -> list[torch.optim.Optimizer]:
    if recipe.optimiser == "adam":
        return [
            torch.optim.AdamW(
                objective.parameters(),
                betas=(0.9, 0.98),
                eps=1e-9,
                weight_decay=recipe.weight_decay,
            )
        ]
    # Muon is for the maps from one hidden state to another; tables and the rest stay with Adam.
    hidden: list[torch.Tensor] = []
    rest: list[torch.Tensor] = []
    for name, weight in objective.named_parameters():
        inner = weight.ndim == 2 and (".blocks." in name or ".feed_forward." in name)
        (hidden if inner else rest).append(weight)
    decay = recipe.weight_decay
    groups = [
        {"params": [weight for weight in rest if weight.ndim == 2], "weight_decay": decay},
        {"params": [weight for weight in rest if weight.ndim != 2], "weight_decay": 0.0},
    ]
    return [
        Muon(hidden, decay, torch.bfloat16 if recipe.bfloat16 else torch.float32),
        torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True),
    ]
