import os
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

from egomem import ModelError, Progress
from egomem.models import cache, catalog, checksums, download
from egomem.models.bundle import Models
from egomem.models.runtime import Exported

FILES = {"text.onnx.data": bytes(range(256)) * 40, "tokenizer.json": b'{"a": 1}', "settings.json": b"{}"}


def garble(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 0x55
    path.write_bytes(content)


DAMAGES = {
    "missing": Path.unlink,
    "empty": lambda path: os.truncate(path, 0),
    "truncated": lambda path: os.truncate(path, path.stat().st_size // 2),
    "garbled": garble,
}


@pytest.fixture
def exports(tmp_path, monkeypatch):
    """The models that were exported, by a child that only writes FILES."""
    names = []

    def export(command, **options):
        names.append(command[-2])
        for name, content in FILES.items():
            Path(command[-1], name).write_bytes(content)
            os.utime(Path(command[-1], name), (0, 0))
        return subprocess.CompletedProcess(command, 0, "", "")

    monkeypatch.setenv("EGOMEM_MODELS", str(tmp_path / "models"))
    monkeypatch.setattr(subprocess, "run", export)
    return names


def prepare():
    cache.prepare({"scene": "mine", "regions": "other"}, Progress())
    return cache.export_folder("mine")


@pytest.mark.parametrize("ending", [KeyboardInterrupt, ModelError])
def test_an_export_that_is_interrupted_or_fails_leaves_nothing(tmp_path, monkeypatch, ending):
    def half_an_export(command, **options):
        Path(command[-1], "image.onnx").write_bytes(b"half")
        if ending is KeyboardInterrupt:
            raise KeyboardInterrupt
        return subprocess.CompletedProcess(command, -9, "", "")

    monkeypatch.setenv("EGOMEM_MODELS", str(tmp_path / "models"))
    monkeypatch.setattr(subprocess, "run", half_an_export)
    with pytest.raises(ending):
        cache.prepare({"scene": str(tmp_path / "mine")}, Progress())
    assert {path.name for path in (tmp_path / "models").iterdir()} <= {"lock"}


@pytest.mark.parametrize("damage", DAMAGES)
@pytest.mark.parametrize("file", FILES)
def test_only_the_damaged_model_is_prepared_again(exports, file, damage):
    DAMAGES[damage](prepare() / file)
    assert not cache.is_prepared("mine")
    assert (prepare() / file).read_bytes() == FILES[file]
    assert exports == ["mine", "other", "mine"]


@pytest.mark.parametrize("content", [b"", b"[1]", b"null", b'[{"name": 1}]', b"\xff\x00"])
def test_a_damaged_list_of_checksums_counts_as_damage(exports, content):
    (prepare() / "checksums.json").write_bytes(content)
    assert not cache.is_prepared("mine")


def test_a_copied_cache_is_read_through_once_and_kept(exports, tmp_path, monkeypatch):
    shutil.copytree(prepare().parent, tmp_path / "copy", copy_function=shutil.copyfile)
    monkeypatch.setenv("EGOMEM_MODELS", str(tmp_path / "copy"))
    prepare()
    monkeypatch.setattr(checksums, "sha256_of", lambda path: pytest.fail(f"{path} was read again"))
    prepare()
    assert exports == ["mine", "other"]


@pytest.mark.parametrize("damage", DAMAGES)
def test_damaged_vectors_are_computed_again(exports, damage):
    folder, calls = prepare(), []
    vectors = np.arange(4000, dtype=np.float32).reshape(2, -1)

    def cached():
        return cache.cached_vectors("mine", ["a", "b"], lambda texts: calls.append(texts) or vectors)

    cached()
    (path,) = folder.glob("vectors-*")
    DAMAGES[damage](path)
    assert np.array_equal(cached(), vectors) and np.array_equal(cached(), vectors)
    assert len(calls) == 2


def test_a_file_that_does_not_load_is_named_with_the_way_out(exports):
    folder, model = prepare(), Exported("mine")
    (folder / "settings.json").write_text("{")
    for file, use in (
        ("tokenizer.json", lambda: model.embed_texts(["keys"])),
        ("settings.json", lambda: model._run_squashed([])),
        ("image.onnx", lambda: model._run(np.zeros((1, 3), np.float32))),
    ):
        with pytest.raises(ModelError, match=f"{file}: cannot load .* Delete {re.escape(str(folder))},"):
            use()


def test_the_first_ingest_downloads_every_model_and_prepares_only_its_own(exports, monkeypatch):
    downloads, said = [], []
    monkeypatch.setattr(download, "download_missing", lambda names, progress: downloads.append(names))
    progress = type("Listening", (Progress,), {"message": lambda _, text: said.append(text)})()
    names = catalog.default_names()
    Models(names, progress)
    assert exports == [names.regions, names.scene]
    assert set(downloads[0]) == {names.regions, names.scene, names.notes}
    assert "takes about 2 minutes" in said[0]
