import os
import socket
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from inklay import InputError, OutputError, UsageError, layouts
from inklay.layouts import LayoutModel, Sampling, Wish
from inklay.training.layouts.drafted_notes import draft_notes
from inklay.training.layouts.recipe import PRESETS, Budget, preset

torch = pytest.importorskip("torch")

from inklay.training.layouts.batches import Corpus, Variety, make_batch  # noqa: E402
from inklay.training.layouts.box_head import Page  # noqa: E402
from inklay.training.layouts.checkpoint import start_from  # noqa: E402
from inklay.training.layouts.data import prepare  # noqa: E402
from inklay.training.layouts.network import Network  # noqa: E402
from inklay.training.layouts.objective import Objective, posteriors  # noqa: E402
from inklay.training.layouts.trainer import Job, train  # noqa: E402
from inklay.training.muon import Muon  # noqa: E402

TINY = {"width": 16, "heads": 2, "blocks": 1, "encoder_blocks": 1, "steps": 16, "batch_size": 32}


def stopping_at(step):
    def report(progress):
        if progress.step == step:
            raise KeyboardInterrupt

    return report


def interrupted(job, step, recipe=None):
    with pytest.raises(KeyboardInterrupt):
        train(job, recipe or preset("small", **TINY), Budget(epochs=2), stopping_at(step))


def plain_batch(pages, spec):
    corpus = Corpus.of(pages, list(spec.categories))
    rng = np.random.default_rng(0)
    return make_batch(corpus, np.arange(len(pages)), spec.architecture, Variety(), rng)


def likeliest(network, state, page, allowed, so_far=None):
    """Return the torch head's first choices, each after the fields of `so_far` or its own."""
    choices = []

    def choose(field, logits):
        choices.append(logits.argmax(-1))
        return choices[-1] if so_far is None else so_far[..., field]

    network.head(state, network.embedding, page, allowed, choose)
    return torch.stack(choices, -1)


def test_two_processes_on_loopback_learn_a_model_that_sample_takes(cards, command, tmp_path):
    layouts.save(cards, tmp_path / "cards.json")
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    group = {"MASTER_ADDR": "127.0.0.1", "MASTER_PORT": str(port), "WORLD_SIZE": "2"}
    options = (
        "cards.json --cpu --preset gupta --width 32 --blocks 1 --steps 16 --batch-size 32 "
        "--epochs 30 --learning-rate 0.02 --jitter 0"
    )
    processes = [
        subprocess.Popen(
            [sys.executable, "-m", "inklay", "layouts", "train", *options.split()],
            env=os.environ | group | {"RANK": rank, "LOCAL_RANK": rank, "OMP_NUM_THREADS": "1"},
            stderr=subprocess.PIPE,
            text=True,
        )
        for rank in "01"
    ]
    try:
        messages = [process.communicate(timeout=600)[1] for process in processes]
    finally:
        for process in processes:
            process.kill()
    assert [process.returncode for process in processes] == [0, 0], messages
    assert ["wrote layouts.vtn" in text for text in messages] == [True, False]
    assert sorted(file.name for file in tmp_path.iterdir()) == ["cards.json", "layouts.vtn"]
    assert LayoutModel("layouts.vtn").spec.training["processes"] == 2

    assert command("sample", "layouts.vtn", "-n", 50, "-o", "new.json")[0] == 0
    real, new = ([p.boxes.tolist() for p in pages] for pages in (cards, layouts.load("new.json")))
    assert sum(boxes in real for boxes in new) >= 45
    assert len(set(map(str, new))) >= 5
    assert "no latent" in command("interpolate", "layouts.vtn")[2]


def test_a_resumed_run_ends_with_the_weights_of_an_unbroken_one(cards, tmp_path):
    from safetensors.torch import load_file

    whole, broken = Job(cards, tmp_path / "whole.vtn"), Job(cards, tmp_path / "broken.vtn")
    interrupted(whole, 5)
    interrupted(broken, 2)
    halfway = load_file(broken.checkpoint)
    interrupted(broken, 5)
    first, second = load_file(whole.checkpoint), load_file(broken.checkpoint)
    assert all(torch.equal(first[name], second[name]) for name in first)
    assert not all(torch.equal(first[name], halfway[name]) for name in first)
    assert not whole.output.exists()


def test_a_checkpoint_that_does_not_fit_is_kept_until_a_restart(cards, tmp_path):
    job = Job(cards, tmp_path / "model.vtn")
    interrupted(job, 1)
    with pytest.raises(InputError, match="other data or settings"):
        train(job, preset("small", **TINY, seed=1))
    job.checkpoint.write_bytes(job.checkpoint.read_bytes()[:-9])
    with pytest.raises(InputError, match="damaged checkpoint"):
        train(job, preset("small", **TINY))
    interrupted(replace(job, restart=True), 1)


def test_an_unwritable_output_is_found_before_the_first_step(cards, tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(OutputError):
        train(Job(cards, tmp_path / "file/model.vtn"), preset("small", **TINY), None, pytest.fail)


@pytest.mark.parametrize("autoregressive", [True, False])
@pytest.mark.parametrize("learned_prior", [True, False])
def test_each_of_the_four_variants_trains_every_part(cards, autoregressive, learned_prior):
    recipe = preset("small", **TINY, autoregressive=autoregressive, learned_prior=learned_prior)
    network = Network(recipe.architecture, 2)
    losses = Objective(network)(plain_batch(cards.layouts, prepare(cards, None, recipe).spec))
    (losses.reconstruction + losses.divergence).backward()
    learning = {
        name.split(".")[0]
        for name, weight in network.named_parameters()
        if weight.grad is not None and weight.grad.any()
    }
    assert learning == {name for name, part in network.named_children() if list(part.parameters())}


def test_layouts_that_share_a_row_do_not_see_each_other(cards):
    recipe = preset("gupta", **TINY)
    spec, objective = prepare(cards, None, recipe).spec, Objective(Network(recipe.architecture, 2))
    pages = cards.layouts[:5]
    alone = [objective(plain_batch([page], spec)).reconstruction.item() for page in pages]
    together = plain_batch(pages, spec)
    assert len(together.tokens) == 1
    assert objective(together).reconstruction.item() == pytest.approx(np.mean(alone), rel=1e-5)


@torch.no_grad()
def test_the_shipped_cached_decoder_writes_what_torch_would(publaynet):
    spec = publaynet.spec
    network = Network(spec.architecture, len(spec.categories)).eval()
    start_from(network, spec, "publaynet")
    latents = publaynet.draw_latents(5)
    pages = publaynet.decode(latents, sampling=Sampling(0))
    page, latent = sorted(zip(pages, latents, strict=True), key=lambda pair: len(pair[0]))[2]
    batch = plain_batch([page], spec)
    visible = (batch.owner[:, :, None] == batch.owner[:, None]).tril()
    embedded = network.embed(batch.tokens, batch.cues)
    state = network.decode(embedded, torch.tensor(latent), visible)[0]
    seen = Page(batch.tokens, visible & (batch.position > 0), batch.tokens, spec.architecture.steps)
    chosen = likeliest(network, state, seen, batch.allowed, batch.targets)
    assert len(page) > 1
    assert torch.equal(chosen[0, : len(page)], batch.targets[0, : len(page)])
    assert chosen[0, len(page), 0] == len(spec.categories)


@pytest.fixture(scope="module")
def parallel(cards, tmp_path_factory):
    """A briefly trained non-autoregressive model with a learned prior."""
    file = tmp_path_factory.mktemp("parallel") / "model.vtn"
    recipe = preset("small", **TINY, autoregressive=False, learned_prior=True, learning_rate=0.02)
    losses = []
    train(Job(cards, file), recipe, Budget(epochs=8), lambda at: losses.append(at.reconstruction))
    assert losses[-1] < 0.7 * next(filter(None, losses))
    return file


@torch.no_grad()
def test_exported_graphs_agree_with_torch(cards, parallel):
    model = LayoutModel(parallel)
    network = Network(model.shape, 2).eval()
    start_from(network, model.spec, parallel)
    batch, count = plain_batch([cards[0]], model.spec), len(cards[0])
    mean = posteriors(network, batch, network.embed(batch.tokens, batch.cues))[1]
    assert np.allclose(model.encode(cards[0]).mean, mean, atol=1e-4)

    state = network.decode(network.cues(batch.cues[:, :count]), mean)[0]
    chosen = likeliest(network, state, Page.blank(state, 16), batch.allowed[:, :count])
    written = model.decode([mean.numpy()], sampling=Sampling(0))
    assert torch.equal(chosen, plain_batch(written.layouts, model.spec).targets[:, :count])


def test_a_latent_for_each_box_takes_lengths_from_the_counts(cards, parallel):
    model = LayoutModel(parallel)
    assert {len(page) for page in model.sample(60)} == {2, 3, 4}
    assert sorted(model.sample(wish=Wish({"heading": 6}))[0].labels) == ["heading"] * 6
    for page in model.complete(cards[0].select([0]), 5):
        assert len(page) > 1
        assert page.boxes[0].tolist() == cards[0].boxes[0].tolist()
    longest = max(cards, key=len)
    frames = model.interpolate((longest.select([0]), longest), 4)
    assert [len(frame) for frame in frames] == [1, 2, 3, 4]
    parts = layouts.latent_parts(model, longest).data
    assert [len(page["labels"]) for page in parts["added"] + parts["removed"]] == [1, 2, 3, 4] + [
        3
    ] * 4


def test_tuning_keeps_all_but_the_classes_and_needs_the_same_size(cards):
    recipe = preset("small", like="notes")
    spec, network = prepare(cards, None, recipe).spec, Network(recipe.architecture, 2)
    before = {name: value.clone() for name, value in network.state_dict().items()}
    start_from(network, spec, "notes")
    kept = {name for name, value in network.state_dict().items() if value.equal(before[name])}
    assert kept == {
        "embedding.classes.weight",
        "cues.weight",
        "head.classes.weight",
        "head.classes.bias",
    }
    with pytest.raises(UsageError, match="its steps is 128"):
        start_from(network, spec, "publaynet")


@pytest.mark.parametrize("size", [(8, 24), (24, 8)])
def test_muon_in_32_bits_takes_the_steps_of_torchs(size):
    ours, theirs = torch.ones(size), torch.ones(size)
    optimisers = [
        Muon([ours], 0.3, torch.float32),
        torch.optim.Muon([theirs], weight_decay=0.3, adjust_lr_fn="match_rms_adamw"),
    ]
    for gradient in torch.randn(3, *size, generator=torch.Generator().manual_seed(0)):
        ours.grad = theirs.grad = gradient
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = 0.5
            optimiser.step()
    assert torch.allclose(ours, theirs, atol=0.03)


def test_the_paper_preset_has_the_papers_size_and_schedules():
    paper = PRESETS["paper"]
    shape = paper.architecture
    assert (shape.blocks, shape.encoder_blocks, shape.width, shape.heads) == (4, 4, 512, 8)
    for step in (1, 100, 4000, 50_000):
        vaswani = 512**-0.5 * min(step**-0.5, step * 4000**-1.5)
        assert paper.rate(step - 1, 0.5) == pytest.approx(vaswani)
    assert [paper.beta(0), paper.beta(1)] == pytest.approx([0, 1])
    assert preset("paper", autoregressive=False).beta(1) == pytest.approx(0.5)


def test_elements_are_put_in_reading_order_and_validation_is_held_out(cards):
    backwards = replace(cards, layouts=[page.select(range(len(page))[::-1]) for page in cards])
    data = prepare(backwards, None, preset("small"))
    assert (len(data.train), len(data.validation)) == (91, 5)
    assert set(data.train.classes[data.train.starts]) == {list(cards.categories).index("heading")}


def test_drafted_notes_fill_their_pages_without_overlap():
    drafts = draft_notes(200)
    assert layouts.score(drafts, drafts)["real"].overlap == 0
    assert all(0 <= page.unit_boxes.min() < page.unit_boxes.max() <= 1 for page in drafts)
