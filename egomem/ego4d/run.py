"""Run one task: ingest each clip, answer its queries, and write the challenge's file."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from egomem import IngestError, InputError, Memory, Progress
from egomem.ego4d.annotations import TASKS, Annotations, read_annotations
from egomem.ego4d.clips import Footage
from egomem.ego4d.mq import MomentQueries, true_windows
from egomem.ego4d.nlq import LanguageQueries
from egomem.ego4d.vq2d import VisualQueries

CLIP_SUFFIXES = ".mp4", ".mov", ".mkv", ".webm", ".avi"

Task = LanguageQueries | VisualQueries | MomentQueries


@dataclass(frozen=True)
class Report:
    task: str
    out: str
    queries: int
    clips: int
    missing_clips: list[str]  # not there, or unreadable. Their queries have placeholders.
    metrics: dict[str, float]  # in percent; empty where the annotations have no answers

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def run(
    task_name: str,
    annotations_file: Path,
    clips: Path,
    out: Path,
    labels_file: Path | None,
    memory: Memory,
    progress: Progress,
) -> Report:
    """`labels_file` has the activities of MQ, for annotations that name none."""
    if task_name not in TASKS:
        raise InputError(f"There is no task {task_name!r}. Use one of: {', '.join(TASKS)}.")
    annotations = read_annotations(annotations_file, task_name)
    labels = _labels(annotations, annotations_file, labels_file) if task_name == "mq" else []
    tasks: dict[str, Task] = {"nlq": LanguageQueries(), "vq2d": VisualQueries(), "mq": MomentQueries(labels)}
    task = tasks[task_name]
    needed = list(dict.fromkeys(str(each.clip_uid) for each in annotations.clips() if task.queries_in(each)))
    files = _clip_files(clips, needed)
    _check_output(out, task.challenge)

    journal, predictions, missing = _Journal(out), [], set(needed) - files.keys()
    for clip in annotations.clips():
        uid = str(clip.clip_uid)
        key = hashlib.sha256(f"{task_name} {labels} {clip.model_dump_json()}".encode()).hexdigest()
        if uid in files and key not in journal.done:
            progress.message(f"Clip {needed.index(uid) + 1} of {len(needed)}: {uid}")
            if footage := _ingested(files[uid], memory, progress):
                journal.add(key, task.predict(clip, footage))
                if footage.lacks_frames:
                    progress.message(f"{uid}: the memory lacks some of its frames. Check `egomem exclude`.")
            else:
                missing.add(uid)
        predictions.append(journal.done[key] if key in journal.done else task.predict(clip, None))
    journal.finish(task.submission(annotations, predictions))
    queries = sum(map(task.queries_in, annotations.clips()))
    metrics = task.metrics(annotations, predictions)
    return Report(task_name, str(out), queries, len(needed), sorted(missing), metrics)


def _labels(annotations: Annotations, annotations_file: Path, labels_file: Path | None) -> list[str]:
    if windows := true_windows(read_annotations(labels_file, "mq") if labels_file else annotations):
        return sorted(windows)
    raise InputError(
        f"{labels_file or annotations_file}: it names no activity. Name a file that does, such as "
        "moments_val.json, with --labels."
    )


def _clip_files(folder: Path, uids: list[str]) -> dict[str, Path]:
    """By their ids, which are their names, at any depth."""
    videos = {path.stem: path for path in sorted(folder.rglob("*")) if path.suffix.lower() in CLIP_SUFFIXES}
    if uids and videos.keys().isdisjoint(uids):
        raise InputError(
            f"{folder}: none of the {len(uids)} clips is there, such as {uids[0]}.mp4. Name the folder of "
            "clips."
        )
    return {uid: videos[uid] for uid in uids if uid in videos}


def _check_output(out: Path, challenge: str) -> None:
    """It replaces only earlier predictions for the same task."""
    with suppress(OSError, ValueError, TypeError, KeyError):
        if not out.exists() or json.loads(out.read_bytes())["challenge"] == challenge:
            return
    raise InputError(
        f"{out}: that exists, and holds no predictions for this task. Name a new file with --out."
    )


def _ingested(path: Path, memory: Memory, progress: Progress) -> Footage | None:
    try:
        recordings = [each for each in memory.ingest(path).recordings if each.frames]
    except IngestError as error:
        progress.message(str(error))
        return None
    return Footage(memory, recordings[0], path) if recordings else None


class _Journal:
    """The predictions of the finished clips, a line for each, so that a stopped run goes on from there."""

    def __init__(self, out: Path) -> None:
        self._out, self._path = out, out.with_name(f"{out.name}.unfinished")
        self.done: dict[str, Any] = {}
        with self._writing():
            out.parent.mkdir(parents=True, exist_ok=True)
            self._path.touch()
            for line in self._path.read_bytes().splitlines():
                with suppress(ValueError, TypeError):  # the last may be cut off
                    self.done |= json.loads(line)

    def add(self, key: str, predictions: Any) -> None:
        self.done[key] = predictions
        with self._writing(), self._path.open("a") as file:
            file.write("\n" + json.dumps({key: predictions}))

    def finish(self, submission: dict[str, Any]) -> None:
        partial = self._out.with_name(f"{self._out.name}.partial")
        with self._writing():
            partial.write_text(json.dumps(submission))
            partial.replace(self._out)
            self._path.unlink()

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise InputError(
                f"{self._out}: cannot write it ({error.strerror}). Name a folder with room."
            ) from error
