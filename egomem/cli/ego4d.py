"""The command that runs Ego4D's episodic-memory benchmark."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from egomem.cli import options
from egomem.cli.console import TerminalProgress, say, show, warn
from egomem.cli.options import argument, open_memory, option
from egomem.system.lazy import lazy_import
from egomem.wording import count

if TYPE_CHECKING:
    from egomem import ego4d as benchmark
else:
    benchmark = lazy_import("egomem.ego4d")

MAX_NAMED = 20  # missing clips


def ego4d(
    task: Annotated[str, argument("TASK", "nlq, vq2d or mq.")],
    annotations: Annotated[Path, argument("ANNOTATIONS", "That task's JSON file, such as nlq_val.json.")],
    clips: Annotated[Path, argument("CLIPS", "The folder that has each clip as CLIP_UID.mp4.")],
    out: Annotated[Path, option("FILE", "Where to write the predictions.")],
    labels: Annotated[
        Path | None, option("FILE", "For the test split of mq: annotations that name the activities.")
    ] = None,
    as_json: options.Json = False,
    memory: options.Folder = None,
) -> None:
    """Write predictions for an Ego4D task. Without --memory, the clips go into ego4d-memory beside --out."""
    opened = open_memory(memory or out.parent / "ego4d-memory")  # the user's own is no place for them
    report = benchmark.run(task.lower(), annotations, clips, out, labels, opened, TerminalProgress())
    if missing := report.missing_clips:
        more = ", and more that --json names" if len(missing) > MAX_NAMED else ""
        warn(
            f"Missing or unreadable: {len(missing)} of {count(report.clips, 'clip')}: "
            f"{', '.join(missing[:MAX_NAMED])}{more}."
        )
        warn("Their queries have placeholders, which count in the metrics.")
    show(report, as_json, _show_report)


def _show_report(report: "benchmark.Report") -> None:
    say(f"Wrote {report.out}: {report.queries} queries about {count(report.clips, 'clip')}.")
    for name, value in report.metrics.items():
        say(f"{name:12} {value:6.2f}%")
    if not report.metrics:
        say("The annotations have no answers, so there are no metrics.")
