"""The shipped graphs against their makers' own code in torch."""

import json

import numpy as np
import open_clip
import pytest
import torch
import transformers
from safetensors.torch import save_file

from egomem import Memory, ModelError, Progress
from egomem.models import catalog, devices, torch_models
from egomem.models.cache import model_folder
from egomem.models.regions.model import OWL_MEAN, OWL_STD, tokenizer_in
from egomem.models.runtime import normalised, resized, token_ids, unit
from egomem.models.scene.model import siglip_tokenizer_in
from egomem.sources.base import Sampling
from egomem.sources.photos.photo import read_photo
from tests.conftest import ROOT

TEXTS = ["a photo of a red mug", "a photo of a bunch of keys"]
MUG = ROOT / "sample_data/red_mug.jpg"
PHOTO = read_photo(MUG, Sampling(512))


@pytest.fixture
def models(walked):
    with torch.no_grad():
        yield walked._work.models()


@pytest.fixture(scope="module")
def in_torch(walked):
    """The scene and region models as a GPU would run them. They have passed the probe."""
    models = walked._work.models()
    moved = torch_models.on_gpu(models.scene, models.regions, models.names, "cpu", Progress())
    assert not devices.gpu_has_failed.is_set()
    return moved


def pixels(size, mean, std):
    return torch.from_numpy(normalised(resized(PHOTO, size, size), mean, std)).permute(2, 0, 1)[None]


def cosines(first, second):
    return (unit(np.asarray(first)) * unit(np.asarray(second))).sum(axis=-1)


def test_the_scene_model_matches_googles(models, in_torch):
    name = catalog.DEFAULT_SCENE
    config = transformers.SiglipConfig(text_config={"vocab_size": 256_000})
    google = transformers.SiglipModel.from_pretrained(model_folder(name), config=config)
    ids = torch.from_numpy(token_ids(siglip_tokenizer_in(model_folder(name)), TEXTS))
    assert ids.shape == (2, 64) and ids[0, -1] == 0
    expected = google(input_ids=ids, pixel_values=pixels(224, [0.5] * 3, [0.5] * 3))
    through_open_clip = in_torch[0]
    assert cosines(through_open_clip.embed_pictures([PHOTO]), expected.image_embeds) > 0.99999
    assert cosines(models.scene.embed_pictures([PHOTO]), expected.image_embeds) > 0.985
    assert cosines(models.scene.embed_texts(TEXTS), expected.text_embeds).min() > 0.99999

    # A box that is one patch gives what Google's pooling head makes of that patch alone.
    patch = expected.vision_model_output.last_hidden_state[:, [7 * 14 + 6]]
    box = np.array([[6, 7, 7, 8]], np.float32) / 14
    for model, least in (through_open_clip, 0.9999), (models.scene, 0.9):  # one patch is noisy in int8
        ((_, pooled),) = model.embed_tiles([PHOTO], [box])
        assert cosines(pooled, google.vision_model.head(patch)) > least


def test_the_region_model_matches_googles(models, in_torch):
    google = transformers.OwlViTForObjectDetection.from_pretrained(model_folder(catalog.REGIONS))
    folder, texts = model_folder(catalog.REGIONS), [*TEXTS, "Zoë's  2nd café-cup!"]
    clip = transformers.CLIPTokenizer(vocab=str(folder / "vocab.json"), merges=str(folder / "merges.txt"))
    ours = token_ids(tokenizer_in(folder), texts)
    assert [each[each > 0].tolist() for each in ours] == clip(texts).input_ids
    expected = google(pixel_values=pixels(768, OWL_MEAN, OWL_STD), input_ids=torch.from_numpy(ours))
    logits = expected.logits[0, :, 0].numpy()
    likely, best = logits > -6, logits.argmax()
    centre, size = expected.pred_boxes[0, best].numpy().reshape(2, 2)
    for model, tolerance in (in_torch[1], 0.2), (models.regions, 0.6):
        (found,) = model.detect([PHOTO], 576)
        ours = model.scores(found.vectors, model.embed_texts(TEXTS))[:, 0]
        assert np.abs(ours - logits)[likely].mean() < tolerance
        assert found.boxes_xyxy[ours.argmax()] == pytest.approx(
            [*centre - size / 2, *centre + size / 2], abs=0.02
        )


def test_another_open_clip_model_from_a_folder(models, tmp_path):
    config = {
        "embed_dim": 32,
        "vision_cfg": {"image_size": 32, "layers": 1, "width": 64, "patch_size": 16},
        "text_cfg": {"context_length": 20, "vocab_size": 49408, "width": 32, "heads": 2, "layers": 1},
    }
    torch.manual_seed(0)
    tiny = open_clip.CLIP(**config).eval()
    folder = tmp_path / "tiny"
    folder.mkdir()
    save_file(tiny.state_dict(), folder / "open_clip_model.safetensors")
    (folder / "open_clip_config.json").write_text(json.dumps({"model_cfg": config}))
    with pytest.MonkeyPatch.context() as patch:  # so that its vectors stay out of the real cache
        (tmp_path / "models").mkdir()
        for pinned in map(model_folder, (catalog.REGIONS, catalog.NOTES)):
            (tmp_path / "models" / pinned.name).symlink_to(pinned)
        patch.setenv("EGOMEM_MODELS", str(tmp_path / "models"))
        Memory(model=str(folder), device="cpu").ingest(MUG)
        reopened = Memory()
        assert not reopened.ask("mug").calibrated
        scene = reopened._work.models().scene
        assert (
            cosines(scene.embed_texts(TEXTS), tiny.encode_text(open_clip.tokenize(TEXTS, 20))).min() > 0.9999
        )
        assert cosines(scene.embed_pictures([PHOTO]), tiny.encode_image(pixels(32, OWL_MEAN, OWL_STD))) > 0.98


def test_an_unknown_model_is_refused():
    with pytest.raises(ModelError, match="list_pretrained"):
        torch_models.scene_model("ViT-Z-99", Progress())
