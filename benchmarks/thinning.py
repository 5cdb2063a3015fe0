"""What thinning leaves of the labelled footage: its size, and the things that are still found.

python -m benchmarks.thinning DATA SCRATCH
"""

import shutil
from dataclasses import replace

from benchmarks.accuracy import egomem_verdict, kind_of
from benchmarks.labelled import Clips, Data
from egomem import Memory
from egomem.store import tidy
from egomem.system.files import size_of


def report(name: str, clips: Clips) -> None:
    hours = sum(each.duration_s for each in clips.memory.recordings()) / 3600
    size_mb = (size_of(clips.memory.path) - size_of(clips.memory.path / "answers")) / 1e6
    verdicts = [egomem_verdict(clips, case, {}) for case in clips.cases if kind_of(case) == "text"]
    figures = (
        f"{figure} {sum(each.get(figure, 0) for each in verdicts)}/{sum(figure in each for each in verdicts)}"
        for figure in ("found", "wrong_place", "false_claim")
    )
    print(f"{name}: {size_mb / hours:.1f} MB an hour, {', '.join(figures)}", flush=True)


def main() -> None:
    arguments = Data.parser(__doc__).parse_args()
    whole, folder = Data(arguments.data, arguments.scratch).clips("footage"), arguments.scratch / "thinned"
    shutil.rmtree(folder, ignore_errors=True)
    memory = Memory(shutil.copytree(whole.memory.path, folder))
    memory._work.models = whole.memory._work.models
    tidy(memory._store)
    report("whole", replace(whole, memory=memory))
    memory.retain(thin_after=1)
    memory._work.apply_retention()
    report("thinned", replace(whole, memory=memory))


if __name__ == "__main__":
    main()
