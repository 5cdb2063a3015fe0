"""Learn two tasks in turn, without and with Gradient Episodic Memory (Lopez-Paz and Ranzato, 2017).

    python -m benchmarks.two_tasks SCRATCH

Each task is to tell two things of the sample walk apart. The examples that GEM keeps of the first are those
of `export(per_class=3)`, and its accuracy is of the other views.
"""

import sys
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from torch import nn
from torch.nn.utils import parameters_to_vector

from egomem import Memory

TASKS = ("red mug", "keys"), ("blue mug", "glasses")
SIDE_PX, STEPS, SEEDS = 16, 150, range(5)
Examples = tuple[torch.Tensor, torch.Tensor]


def crops(folder: Path, classes: list[int], leaving_out: Path | None = None) -> Examples:
    left_out = {path.name for path in leaving_out.glob("labels/train/*")} if leaving_out else set()
    pictures, labels = [], []
    for path in sorted(folder.glob("labels/train/*" if folder.name == "few" else "labels/*/*")):
        image = Image.open(folder / "images" / path.parent.name / f"{path.stem}.jpg")
        for number, x, y, width, height in np.loadtxt(path, ndmin=2):
            if number in classes and path.name not in left_out:
                box = np.array([x - width / 2, y - height / 2, x + width / 2, y + height / 2]) * (
                    image.size * 2
                )
                pictures.append(np.array(image.crop(tuple(box)).resize((SIDE_PX, SIDE_PX))) / 255 - 0.5)
                labels.append(int(number))
    return torch.tensor(np.array(pictures), dtype=torch.float32), torch.tensor(labels)


def gradient(model: nn.Module, examples: Examples) -> torch.Tensor:
    loss = nn.functional.cross_entropy(model(examples[0]), examples[1])
    return parameters_to_vector(torch.autograd.grad(loss, list(model.parameters())))


def train(model: nn.Module, task: Examples, kept: Examples | None = None) -> None:
    for _ in range(STEPS):
        step = gradient(model, task)
        if kept is not None and step @ (earlier := gradient(model, kept)) < 0:
            # With one earlier task, GEM's quadratic program comes to this projection.
            step -= (step @ earlier) / (earlier @ earlier) * earlier
        nn.utils.vector_to_parameters(
            parameters_to_vector(model.parameters()) - 0.05 * step, model.parameters()
        )


def accuracy(model: nn.Module, examples: Examples) -> float:
    return float((model(examples[0]).argmax(dim=1) == examples[1]).float().mean())


def main(scratch: Path) -> None:
    memory = Memory(scratch / "memory")
    if not (scratch / "few").exists():
        memory.ingest(Path(__file__).parents[1] / "sample_data/walk.mp4")
        for name in (name for task in TASKS for name in task):
            memory.confirm(memory.ask(name).sightings[0].object_id, name)
        memory.export(scratch / "all")
        memory.export(scratch / "few", per_class=3)
    names = [each.name for each in memory.names()]
    first, second = ([names.index(name) for name in task] for task in TASKS)
    kept, other_views = (
        crops(scratch / "few", first),
        crops(scratch / "all", first, leaving_out=scratch / "few"),
    )
    first_task, second_task = crops(scratch / "all", first), crops(scratch / "all", second)
    print(f"{len(kept[1])} examples kept, {len(other_views[1])} other views")
    for label, examples in ("without examples", None), ("with GEM", kept):
        results = []
        for seed in SEEDS:
            torch.manual_seed(seed)
            model = nn.Sequential(
                nn.Flatten(), nn.Linear(3 * SIDE_PX**2, 32), nn.ReLU(), nn.Linear(32, len(names))
            )
            train(model, first_task)
            before = accuracy(model, other_views)
            train(model, second_task, examples)
            results.append((before, accuracy(model, other_views), accuracy(model, second_task)))
        print(
            "{}: first task {:.2f}, and afterwards {:.2f}; second task {:.2f}".format(
                label, *np.mean(results, axis=0)
            )
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
