import hashlib
import json
import zipfile
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from inklay import InputError, UsageError, layouts
from inklay.core.boxes import sizes
from inklay.core.layout import MAX_ELEMENTS
from inklay.formats.layouts.coco import encode_coco
from inklay.layouts import Layout, LayoutModel, Sampling, Wish
from inklay.metrics.layout_quality import tidiness
from inklay.metrics.layout_scores import Scorer
from inklay.models.layout_file import SHIPPED_FOLDER, model_path

CLASSES = st.sampled_from(["text", "title", "list", "table", "figure"])
FIGURE = Layout(("figure",), [[61.23, 70.1, 550.07, 300.9]], (612, 792))


def assert_sound(pages):
    for page in pages:
        assert len(page) > 0
        assert (sizes(page.boxes) > 0).all()
        assert 0 <= page.unit_boxes.min() < page.unit_boxes.max() <= 1


@pytest.mark.parametrize("name", layouts.SHIPPED)
def test_shipped_models_make_varied_layouts_that_follow_the_seed(name):
    first, again, other = (layouts.sample(name, 24, seed=seed) for seed in (1, 1, 2))
    assert_sound(first)
    assert len({page.boxes.tobytes() for page in first}) == 24
    assert encode_coco(first) == encode_coco(again) != encode_coco(other)


def test_the_manifest_describes_each_shipped_file():
    entries = json.loads((SHIPPED_FOLDER / "manifest.json").read_bytes())["models"]
    files = {file.name: file for file in SHIPPED_FOLDER.glob("*.vtn")}
    assert files.keys() == entries.keys() == {f"{name}.vtn" for name in layouts.SHIPPED}
    for name, entry in entries.items():
        assert entry["sha256"] == hashlib.sha256(files[name].read_bytes()).hexdigest()
        assert all(entry[key] for key in ("command", "data", "licence", "scores"))


def test_samples_are_as_tidy_and_varied_as_real_pages(publaynet, shared):
    real = layouts.load(shared / "layouts/publaynet/test.json.gz")
    row = Scorer(real).score(publaynet.sample(1000))
    assert row.overlap < 0.002
    assert row.grid_overlap < 0.0085
    assert row.w_class < 0.04  # 1,000 real pages score up to 0.025
    assert row.w_bbox < 0.006
    assert row.unique_matches > 690


@settings(max_examples=15)
@given(st.dictionaries(CLASSES, st.integers(1, 3), min_size=1), st.integers(0, 3))
def test_a_wish_is_always_met(publaynet, classes, extra):
    count = sum(classes.values()) + extra
    pages = publaynet.sample(3, wish=Wish(classes, count if extra else None))
    assert_sound(pages)
    for page in pages:
        assert len(page) == count
        assert Counter(page.labels) >= Counter(classes)


def test_wished_pages_are_tidy_too(publaynet):
    assert tidiness(publaynet.sample(100, wish=Wish({"figure": 1, "text": 3}))).overlap < 0.01


def test_the_limit_of_boxes_can_be_reached_at_any_temperature(publaynet):
    pages = publaynet.sample(wish=Wish(count=MAX_ELEMENTS), sampling=Sampling(10), size_wh=(9, 2))
    assert_sound(pages)
    assert (len(pages[0]), pages[0].size_wh) == (MAX_ELEMENTS, (9, 2))


def test_a_narrow_nucleus_and_no_temperature_both_take_the_likeliest(publaynet):
    latents = publaynet.draw_latents(1)
    cold, narrow = (
        publaynet.decode(latents, sampling=sampling, seed=seed)
        for seed, sampling in enumerate([Sampling(0), Sampling(top_p=1e-6)])
    )
    assert encode_coco(cold) == encode_coco(narrow)


def test_completion_keeps_the_given_box_and_stays_clear_of_it(publaynet):
    pages = publaynet.complete(FIGURE, 50)
    for page in pages:
        assert (page.labels[0], page.boxes[0].tolist()) == ("figure", FIGURE.boxes[0].tolist())
    assert np.mean([len(page) for page in pages]) > 3
    assert tidiness(pages).overlap < 0.01


def test_completions_that_overlap_are_drawn_again(publaynet):
    middle = Layout(("text", "title"), [[60, 300, 290, 400], [320, 500, 400, 512]], (612, 792))
    raw, chosen = (publaynet.complete(middle, 60, tries=tries) for tries in (1, 8))
    assert tidiness(chosen).overlap < tidiness(raw).overlap / 4
    assert np.mean(list(map(len, chosen))) > 0.8 * np.mean(list(map(len, raw)))


def test_a_latent_stands_for_its_layout(publaynet):
    pages = publaynet.sample(60, seed=3)
    posteriors = [publaynet.encode(page) for page in pages]
    nats = [(mean**2 + np.exp(log) - 1 - log).sum() / 2 for mean, log in posteriors]
    decoded = publaynet.decode([posterior.mean for posterior in posteriors]).layouts
    own, other = (
        np.mean(list(map(layouts.docsim, pages, d, strict=True))) for d in (decoded, decoded[::-1])
    )
    assert np.mean(nats) > 5
    assert own > 1.25 * other


def test_interpolations_change_gradually(publaynet):
    walks = [publaynet.interpolate(n=9, seed=seed) for seed in range(8)]
    neighbours = np.mean([layouts.docsim(*pair) for walk in walks for pair in pairwise(walk)])
    assert neighbours > 1.3 * np.mean([layouts.docsim(walk[0], walk[-1]) for walk in walks])


def test_attention_sums_to_one_and_the_decoder_never_looks_ahead(publaynet):
    page, maps = publaynet.attention(publaynet.sample(wish=Wish(count=4))[0])
    for weights in maps.values():
        assert weights.shape[2:] == (len(page) + 1,) * 2
        assert np.allclose(weights.sum(-1), 1, atol=1e-4)
    assert np.triu(maps["encoder"], 1).any()
    assert not np.triu(maps["decoder"], 1).any()


def test_proposals_have_the_roles_in_order_and_overlap_less_than_samples():
    roles = ("title", *["body"] * 9, "credit")
    proposals = layouts.propose(roles, (1600, 1000), 6)
    assert [(page.labels, page.size_wh) for page in proposals] == [(roles, (1600, 1000))] * 6
    samples = layouts.sample("notes", 30, classes=roles, size_wh=(1600, 1000))
    assert tidiness(proposals).overlap < tidiness(samples).overlap / 2


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"n": 0}, "1 to 1,000,000"),
        ({"seed": -1}, "negative"),
        ({"temperature": float("nan")}, "temperature"),
        ({"classes": {"photo": 1}}, "no class 'photo'; it has .*text"),
        ({"classes": {"text": 0}}, "at least one"),
        ({"classes": {"text": 3}, "count": 2}, "cannot place 2"),
        ({"count": MAX_ELEMENTS + 1}, "at most 250"),
        ({"size_wh": (0, 9)}, "positive width"),
    ],
)
def test_impossible_requests_are_refused(options, cause):
    with pytest.raises(UsageError, match=cause):
        layouts.sample("publaynet", **options)


@pytest.mark.parametrize(
    ("label", "box", "cause"),
    [("", [0, 0, 5, 5], "no class ''"), ("text", [20, 0, 30, 5], "off the page")],
)
def test_a_partial_layout_that_cannot_be_kept_is_refused(publaynet, label, box, cause):
    with pytest.raises(InputError, match=cause):
        publaynet.complete(Layout((label,), [box], (9, 9)))


@pytest.mark.parametrize(
    ("entry", "change", "cause"),
    [
        ("decoder.onnx", lambda data: data[:5000], "damaged"),
        ("model.json", lambda data: data.replace(b'"steps":64', b'"steps":32'), "grid"),
        ("model.json", lambda data: data.replace(b'"title":1,', b""), "damaged"),
        ("model.json", lambda data: data.replace(b'"version":1', b'"version":9'), "upgrade"),
    ],
)
def test_a_damaged_model_is_named(tmp_path, entry, change, cause):
    with (
        zipfile.ZipFile(model_path("notes")) as good,
        zipfile.ZipFile(tmp_path / "m.vtn", "w") as bad,
    ):
        for name in good.namelist():
            bad.writestr(name, change(good.read(name)) if name == entry else good.read(name))
    with pytest.raises(InputError, match=rf"m\.vtn: .*{cause}"):
        LayoutModel(tmp_path / "m.vtn").sample()
