"""Train, score and ship the layout models, and print the tables of docs/layout-results.md.

python benchmarks/layout_tables.py train [RUN...]   into runs/layouts; all that are missing
python benchmarks/layout_tables.py score [RUN...]   Markdown tables, by data set
python benchmarks/layout_tables.py ship [RUN...]    into the package, with their manifest
"""

import argparse
import hashlib
import json
import shlex
import shutil
import subprocess
import sys
from collections import Counter
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path

import numpy as np

from inklay import layouts
from inklay.formats.labelled import load_labelled
from inklay.formats.layouts.files import ROLES
from inklay.metrics.layout_quality import tidiness
from inklay.metrics.layout_scores import Scorer, Scores
from inklay.models.layout_file import SHIPPED, SHIPPED_FOLDER, model_path
from inklay.training.layouts.drafted_notes import draft_notes

ROOT = Path(__file__).resolve().parents[1]
DATA, NOTES, FOLDER = "../shared/layouts", "../shared/notes", "runs/layouts"
SAMPLES, SEEDS, LATENT_PAGES, FRAMES = 1000, (0, 1, 2), 300, 9
DRAFTS = {"train": (40_000, 0), "tune": (900, 1)}  # how many, and their seed
EDUCATIONAL_USE_ONLY = "Tomomi Imura"
# Three minutes are too few to overfit the whole set, so these runs go without regularisation.
SHORT = "--cpu-minutes 3 --dropout 0 --weight-decay 0.1"
# Runs without this hold out some of their training pages.
VALIDATED = f"--val {DATA}/publaynet/val.json.gz"
ABLATION = f"{VALIDATED} {SHORT}"
UNORDERED = "--order size --mirror"


@dataclass(frozen=True)
class Run:
    data: str
    options: str


RUNS = {
    "publaynet": Run("publaynet", f"{VALIDATED} --cpu-minutes 20"),
    "doclaynet": Run(
        "doclaynet",
        f"--start-from {FOLDER}/publaynet.vtn --cpu-minutes 3 --batch-size 64 --jitter 0.5 "
        "--weight-decay 0.6 --learning-rate 0.003",
    ),
    "coco": Run("coco", f"--cpu-minutes 8 {UNORDERED} --jitter 0 --dropout 0 --weight-decay 0.1"),
    "rico": Run(
        "rico",
        "--cpu-minutes 5 --order given --max-elements 100 --batch-size 64 --jitter 0 --dropout 0",
    ),
    "sunrgbd": Run("sunrgbd", f"--cpu-minutes 1 {UNORDERED} --steps 64 --weight-decay 0.6"),
    "drafts": Run(
        "drafts",
        "--order given --steps 64 --jitter 0 --steered 0.6 --dropout 0 --weight-decay 0.1 "
        "--batch-size 64 --cpu-minutes 4",
    ),
    "notes": Run(
        "notes",
        f"--start-from {FOLDER}/drafts.vtn --order given --epochs 10 --batch-size 32 --jitter 0.5 "
        "--steered 0.6 --weight-decay 0.1 --learning-rate 0.0015",
    ),
    "parallel-fixed": Run("publaynet", f"{ABLATION} --decoder non-autoregressive --prior fixed"),
    "parallel-learned": Run(
        "publaynet", f"{ABLATION} --decoder non-autoregressive --prior learned"
    ),
    "autoregressive-fixed": Run("publaynet", f"{ABLATION} --prior fixed"),
    "autoregressive-learned": Run("publaynet", f"{ABLATION} --prior learned"),
    "autoregressive-fitted": Run("publaynet", f"{ABLATION} --prior fitted"),
    "no-latent": Run("publaynet", f"{ABLATION} --preset gupta"),
    **{
        f"size-{n}": Run("publaynet", f"{SHORT} --epochs 60 --limit {n}") for n in (300, 1500, 6000)
    },
}
CREDITS = {
    "publaynet": (
        "PubLayNet (Zhong, Tang and Jimeno Yepes, IBM, 2019): pages of the official train and val "
        "splits",
        "CDLA-Permissive-1.0",
    ),
    "doclaynet": (
        "DocLayNet (Pfitzmann et al., IBM, 2022): pages of the official test split, after the data "
        "of the publaynet model",
        "CDLA-Permissive-1.0",
    ),
    "coco": ("COCO 2017 things (Lin et al., 2014): boxes of train2017", "CC-BY-4.0"),
    "notes": (
        "Layouts made by rule, then model-labelled boxes of 146 notes by Kevin Mears, Felizia "
        "Bernutz, Nitya Narasimhan, Keïsha Alexander, Priyanka Vergadia, Inevdhoven, Isaac "
        "Clayton, Eva Zaadnoordijk and Allison Horst",
        "MIT, CC-BY-4.0 and CC-BY-SA-4.0",
    ),
}


def split_file(data: str, split: str) -> str:
    """Return a split's path from the repository, first writing those that are not data sets."""
    if data not in ("notes", "drafts"):
        return f"{DATA}/{data}/{split}.json.gz"
    path = f"{FOLDER}/{data}-{split}.json"
    if not (ROOT / path).is_file():
        layouts.save(
            note_boxes(split) if data == "notes" else draft_notes(*DRAFTS[split]), ROOT / path
        )
    return path


def note_boxes(split: str) -> layouts.LayoutSet:
    notes = load_labelled(ROOT / NOTES, "train" if split == "train" else "val")
    usable = [note for note in notes if note.artist != EDUCATIONAL_USE_ONLY]
    return layouts.LayoutSet([layouts.layout_of_plan(n.plan, n.name) for n in usable], ROLES)


def command(name: str) -> str:
    run = RUNS[name]
    sources = split_file(run.data, "train")
    if run.data == "notes":
        # Tuned on real notes alone, the model forgets how to fit a given count onto the page.
        sources += f" {split_file('drafts', 'tune')}"
    return f"inklay layouts train {sources} {run.options} --bfloat16 -o {FOLDER}/{name}.vtn"


def model_file(name: str) -> Path:
    """Return a run's file, or the shipped one where it has not been trained here."""
    trained = ROOT / FOLDER / f"{name}.vtn"
    return SHIPPED_FOLDER / trained.name if name in SHIPPED and not trained.is_file() else trained


@cache
def scorer(data: str) -> Scorer:
    filters = layouts.Filters(max_elements=100)
    files = (ROOT / split_file(data, split) for split in ("test", "train"))
    return Scorer(*(layouts.load(file, filters=filters) for file in files))


def sample_count(data: str) -> int:
    """Unique matches grow with the count, so samples and real training layouts get the same."""
    return min(SAMPLES, len(scorer(data).training))


def model_scores(model: layouts.LayoutModel, data: str, top_p: float | None = None) -> Scores:
    n, sampling = sample_count(data), layouts.Sampling(top_p=top_p)
    drawn = (model.sample(n, sampling=sampling, seed=seed) for seed in SEEDS)
    return Scores.mean(list(map(scorer(data).score, drawn)))


def real_rows(data: str) -> dict[str, Scores]:
    drawn = [scorer(data).training_row(sample_count(data), seed) for seed in SEEDS]
    return {"real, training": Scores.mean(drawn), "real, test": scorer(data).real_row()}


def known_pages(model: layouts.LayoutModel, data: str) -> list[layouts.Layout]:
    pages = [page for page in scorer(data).real if set(page.labels) <= set(model.classes)]
    return pages[:LATENT_PAGES]


def latent_use(model: layouts.LayoutModel, data: str) -> dict[str, float]:
    """Return the KL on test layouts, and mean DocSims that show what the latent carries."""
    pages = known_pages(model, data)
    posteriors = [model.encode(page) for page in pages]
    nats = [0.5 * (mean**2 + np.exp(log) - 1 - log).sum() for mean, log in posteriors]
    own = model.decode([posterior.mean for posterior in posteriors])
    random = model.decode(model.draw_latents(len(pages)))
    walks = [model.interpolate(n=FRAMES, seed=seed) for seed in range(LATENT_PAGES // 6)]
    apart = {
        f"frames_{gap}_apart": np.mean(
            [layouts.docsim(walk[i], walk[i + gap]) for walk in walks for i in range(FRAMES - gap)]
        )
        for gap in (1, 2, 4, 8)
    }
    figures = {
        "kl_to_unit_gaussian": np.mean(nats),
        "own_latent": np.mean(list(map(layouts.docsim, pages, own, strict=True))),
        "random_latent": np.mean(list(map(layouts.docsim, pages, random, strict=True))),
    }
    return {name: round(float(value), 3) for name, value in (figures | apart).items()}


def steering(model: layouts.LayoutModel, data: str) -> dict[str, float]:
    """Return the overlap of test layouts, and of layouts made from a part of each."""
    rng, pages = np.random.default_rng(0), known_pages(model, data)
    thirds = [page.select(rng.permutation(len(page))[: 1 + len(page) // 3]) for page in pages]
    made = {
        "real": pages,
        "completed_raw": model.complete(thirds, tries=1),
        "completed": model.complete(thirds),
        "given_classes": [
            model.sample(wish=layouts.Wish(Counter(page.labels)), size_wh=page.size_wh, seed=seed)[
                0
            ]
            for seed, page in enumerate(pages)
        ],
    }
    return {f"overlap_{name}": round(tidiness(found).overlap, 4) for name, found in made.items()}


def train(names: list[str]) -> None:
    for name in names or [name for name in RUNS if not (ROOT / FOLDER / f"{name}.vtn").is_file()]:
        print(command(name), flush=True)
        subprocess.run([sys.executable, "-m", *shlex.split(command(name))], cwd=ROOT, check=True)


def score(names: list[str]) -> None:
    names = names or [name for name in RUNS if name != "drafts" and model_file(name).is_file()]
    for data in dict.fromkeys(RUNS[name].data for name in names):
        models = {n: layouts.LayoutModel(model_file(n)) for n in names if RUNS[n].data == data}
        rows = {name: model_scores(model, data) for name, model in models.items()}
        if "no-latent" in models:
            rows["no-latent, no nucleus"] = model_scores(models["no-latent"], data, top_p=1)
        print(f"\n## {data}\n\n{layouts.score_table(rows | real_rows(data))}\n")
        for name, model in models.items():
            print(name, model.spec.training, latent_use(model, data) if model.shape.latent else "")
            if name in SHIPPED:
                print(name, steering(model, data))


def ship(names: list[str]) -> None:
    manifest = SHIPPED_FOLDER / "manifest.json"
    entries = json.loads(manifest.read_bytes())["models"] if manifest.is_file() else {}
    for name in names or SHIPPED:
        data, licence = CREDITS[name]
        SHIPPED_FOLDER.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(ROOT / FOLDER / f"{name}.vtn", SHIPPED_FOLDER / f"{name}.vtn")
        model = layouts.LayoutModel(name)
        scores = asdict(model_scores(model, name))
        earlier = [run for run in RUNS if f"{FOLDER}/{run}.vtn" in RUNS[name].options]
        entries[f"{name}.vtn"] = {
            "command": f"python benchmarks/layout_tables.py train {' '.join([*earlier, name])}",
            "runs": [command(run) for run in [*earlier, name]],
            "data": data,
            "data_licence": licence,
            "licence": "Apache-2.0",
            "sha256": hashlib.sha256(model_path(name).read_bytes()).hexdigest(),
            "training": model.spec.training,
            "scores": {key: round(value, 4) for key, value in scores.items()},
        }
    fields = {"format": "inklay-weights", "version": 1, "models": dict(sorted(entries.items()))}
    manifest.write_text(json.dumps(fields, indent=1, ensure_ascii=False) + "\n", "utf-8")


def main() -> None:
    actions = {"train": train, "score": score, "ship": ship}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("action", choices=actions)
    parser.add_argument("runs", nargs="*", metavar="RUN", help=", ".join(RUNS))
    arguments = parser.parse_args()
    if unknown := set(arguments.runs) - RUNS.keys():
        parser.error(f"no run {min(unknown)!r}")
    actions[arguments.action](arguments.runs)


if __name__ == "__main__":
    main()
