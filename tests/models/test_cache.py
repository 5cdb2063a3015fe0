import os
import re
import shutil
from pathlib import Path

import numpy as np
import pytest

from egomem import ModelError, Progress, search
from egomem.models import bundle, cache, catalog, checksums
from egomem.models.runtime import OnnxTower
from tests.models.conftest import FILES

pytestmark = pytest.mark.usefixtures("hub")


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


def prepare():
    cache.prepare(["mine", "other"], Progress())
    return cache.model_folder("mine")


def test_a_model_whose_preparing_was_stopped_is_finished_without_another_download(hub):
    def stopped(folder):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        cache.prepare(["mine"], Progress(), stopped)
    assert not cache.is_prepared("mine")
    cache.prepare(["mine"], Progress())
    assert cache.is_prepared("mine") and len(hub.sent) == len(FILES)


@pytest.mark.parametrize("damage", DAMAGES)
@pytest.mark.parametrize("file", FILES)
def test_only_the_damaged_file_is_downloaded_again(hub, file, damage):
    os.utime(path := prepare() / file, (0, 0))
    assert cache.is_prepared("mine")
    DAMAGES[damage](path)
    hub.sent.clear()
    assert not cache.is_prepared("mine")
    assert (prepare() / file).read_bytes() == FILES[file]
    assert [name for name, _ in hub.sent] == [file]


@pytest.mark.parametrize("content", [b"", b"[1]", b"null", b'[{"name": 1}]', b"\xff\x00"])
def test_a_damaged_list_of_checksums_counts_as_damage(content):
    (prepare() / "checksums.json").write_bytes(content)
    assert not cache.is_prepared("mine")


def test_a_copied_cache_is_read_through_once_and_kept(tmp_path, monkeypatch):
    shutil.copytree(prepare().parent, tmp_path / "copy", copy_function=shutil.copyfile)
    monkeypatch.setenv("EGOMEM_MODELS", str(tmp_path / "copy"))
    prepare()
    monkeypatch.setattr(checksums, "sha256_of", lambda path: pytest.fail(f"{path} was read again"))
    assert cache.is_prepared("mine")


@pytest.mark.parametrize("damage", DAMAGES)
def test_damaged_vectors_are_computed_again(damage):
    folder, calls = prepare(), []
    vectors = np.arange(4000, dtype=np.float32).reshape(2, -1)

    def cached():
        return cache.cached_vectors("mine", ["a", "b"], lambda texts: calls.append(texts) or vectors)

    cached()
    (path,) = folder.glob("vectors-*")
    DAMAGES[damage](path)
    assert np.array_equal(cached(), vectors) and np.array_equal(cached(), vectors)
    assert len(calls) == 2


def test_a_model_that_does_not_load_is_named_with_the_way_out():
    folder = prepare()
    with pytest.raises(ModelError, match=f"{re.escape(str(folder))}: cannot load .* Delete that folder"):
        OnnxTower(folder / "onnx/model.bin", folder)(np.zeros(1))


def test_the_first_ingest_downloads_all_that_a_memory_needs_and_no_more(monkeypatch):
    asked = []
    monkeypatch.setattr(bundle, "prepare", lambda names, progress: asked.extend(names))
    bundle.Models(catalog.default_names(), Progress())
    assert set(asked) == {catalog.REGIONS, catalog.DEFAULT_SCENE, catalog.NOTES}
    assert sum(file.size_bytes for name in asked for file in catalog.CHECKPOINTS[name].files) < 2.3e9


def test_the_vectors_of_egomems_own_texts_ship_with_it(monkeypatch):
    """No weights are here to compute one. After changing a word list, run tools/export_graphs.py."""
    monkeypatch.setattr(bundle, "prepare", lambda names, progress: None)
    models = bundle.Models(catalog.default_names(), Progress())
    search.warm_up(models)
    assert len(models.things_for_scene) == len(models.things_for_regions) == len(models.things)


@pytest.mark.parametrize("name", catalog.GRAPHS)
def test_no_int8_graph_has_an_operator_whose_sums_depend_on_the_processor(name):
    graph = (catalog.GRAPHS[name] / "image.onnx").read_bytes()
    assert set(re.findall(b"MatMulInteger|Softmax|Attention", graph)) == {b"MatMulInteger"}
