"""Training and scoring, on a folder that holds the demo note and its plan."""

import json
import re
import shutil

import numpy as np
import pytest
import torch

import inklay
from inklay.formats.labelled import load_labelled
from inklay.jobs import DEMO_NOTE
from inklay.models.notes import SHIPPED, note_network
from inklay.segment.graph import build_graph
from inklay.training.notes.grouping.net import GroupingNet
from inklay.training.notes.grouping.train import graph_tensors
from inklay.training.notes.weights import load_weights


@pytest.fixture(scope="module")
def folder(tmp_path_factory, demo_plan_file):
    folder = tmp_path_factory.mktemp("labelled")
    shutil.copy(DEMO_NOTE, folder / "demo.jpg")
    shutil.copy(demo_plan_file, folder / "demo.json")
    return folder


def test_tuning_on_own_plans_gives_a_model_that_reads_them(
    run_inklay, folder, tmp_path, demo, agreement
):
    result = run_inklay("notes", "train", folder, "-o", tmp_path, "--effort", 0.02)
    assert result.returncode == 0, result.stderr
    for name in ("grouping.onnx", "order-encoder.onnx", "order-cuts.onnx"):
        assert (tmp_path / name).read_bytes() != (SHIPPED / name).read_bytes()
    scores = agreement(inklay.tidy(demo.note, model=tmp_path).plan)
    assert scores.grouping_f1 > 90 and scores.pair_order > 90


def test_the_shipped_graph_computes_what_its_source_does(demo):
    inputs = graph_tensors(build_graph(demo.note))
    network = GroupingNet(inputs["nodes"].shape[-1], inputs["edges"].shape[-1]).eval()
    load_weights(network, SHIPPED / "grouping.onnx")
    shipped = note_network("grouping").run(
        None, {k: v.contiguous().numpy() for k, v in inputs.items()}
    )
    with torch.no_grad():
        for source, exported in zip(network(**inputs), shipped, strict=True):
            np.testing.assert_allclose(source, exported, atol=0.02)


def test_score_prints_every_table(run_inklay, folder):
    result = run_inklay("notes", "score", folder)
    assert result.returncode == 0, result.stderr
    rows = dict(re.findall(r"^\| (\S[^|]*?) +\| ([\d.]+)", result.stdout, re.MULTILINE))
    assert float(rows["after"]) > float(rows["before"]) == float(rows["xycut"])
    assert float(rows["Pages with an overlap, an overflow or a stretched element"]) == 0
    assert float(rows["Words kept by an automatic tidy"]) > 85
    assert "grid, no dynamic weighting" in rows


def test_a_damaged_model_is_named(demo, tmp_path):
    (tmp_path / "grouping.onnx").write_bytes((SHIPPED / "grouping.onnx").read_bytes()[:5000])
    with pytest.raises(inklay.InputError, match=r"grouping\.onnx: the model is damaged"):
        inklay.read(demo.note, model=tmp_path)


def test_every_shipped_network_is_in_the_manifest_and_holds_no_source_path():
    manifest = json.loads((SHIPPED / "manifest.json").read_bytes())
    files = sorted(SHIPPED.glob("*.onnx"))
    assert sorted(name for model in manifest.values() for name in model["files"]) == [
        f.name for f in files
    ]
    assert not [
        file
        for file in files
        if re.search(rb"\w\.py\b\W+(line|\d)|site-packages", file.read_bytes())
    ]
    assert sum(file.stat().st_size for file in SHIPPED.parent.rglob("*")) < 60e6


def test_real_notes_keep_their_ink_and_get_sound_pages(shared):
    from inklay.metrics.elements import score_elements, scored_ink
    from inklay.metrics.pages import page_faults

    scores = []
    for labelled in load_labelled(shared / "notes", "val")[::10]:
        tidied = inklay.tidy(labelled.file, size="slide")
        assert page_faults(tidied.plan) == []
        scores.append(
            score_elements(scored_ink(tidied.note.page.picture), labelled.plan, tidied.plan)
        )
    assert np.mean([score.ink_covered for score in scores]) > 98.5
    assert np.mean([score.grouping_f1 for score in scores]) > 72
