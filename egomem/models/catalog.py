"""Which models egomem uses, and where their weights come from."""

from pathlib import Path
from typing import Literal

from egomem.models import regions
from egomem.records import Checkpoint, ModelNames

Role = Literal["scene", "regions", "notes", "speech"]
FOR_INGEST: tuple[Role, ...] = "regions", "scene"
# About how long each takes to prepare on two cores.
PREPARING_S: dict[Role, float] = {"regions": 60, "scene": 80, "notes": 2, "speech": 20}

DEFAULT_SCENE = "ViT-B-16-SigLIP2"
FORMER_DEFAULT_SCENE = "ViT-B-16-SigLIP"  # of formats 1 to 3
REGIONS = regions.CHECKPOINT.repo
NOTES = "Xenova/all-MiniLM-L6-v2"  # the ONNX build of sentence-transformers' model
SPEECH = "openai/whisper-base"
RECIPE = "pooled-1"  # change it when the same weights would describe a frame or an object in another way

CHECKPOINTS = {
    "ViT-B-16-SigLIP": Checkpoint(
        "google/siglip-base-patch16-224",
        "7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed",
        ("tokenizer.json", "model.safetensors"),
        815,
        "2c63cb7d1f2e95ba501893cbb8faeb4ea9a3af295498d35097126228659c2af8",
    ),
    "ViT-B-16-SigLIP2": Checkpoint(
        "google/siglip2-base-patch16-224",
        "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2",
        ("tokenizer.json", "model.safetensors"),
        1535,
        "612923381c76ec5a9bed335d1c48827e3f2e506ac31b044b63b2031fadee6a0b",
    ),
    REGIONS: regions.CHECKPOINT,
    NOTES: Checkpoint(
        NOTES,
        "751bff37182d3f1213fa05d7196b954e230abad9",
        ("tokenizer.json", "onnx/model.onnx"),
        91,
        "759c3cd2b7fe7e93933ad23c4c9181b7396442a2ed746ec7c1d46192c469c46e",
    ),
    SPEECH: Checkpoint(
        SPEECH,
        "e37978b90ca9030d5170a5c07aadb050351a65bb",
        (
            *("config.json", "generation_config.json", "preprocessor_config.json"),
            *("tokenizer.json", "tokenizer_config.json", "model.safetensors"),
        ),
        293,
        "07cadb9f25677c8d50df603e66a98fbd842cce45047139baeb16e6219a1e807b",
    ),
}


def default_names(scene: str | None = None) -> ModelNames:
    scene = scene or DEFAULT_SCENE
    return ModelNames(scene, REGIONS, NOTES, _revision(scene), _revision(REGIONS))


def names_for(stored: ModelNames | None, wanted_scene: str | None = None) -> ModelNames:
    """The models for a new memory, or for one that `stored` have filled. A chosen scene model stays."""
    if stored is None:
        return default_names(wanted_scene)
    was_default = stored.scene == FORMER_DEFAULT_SCENE and not stored.scene_revision
    return default_names(None if was_default and wanted_scene != stored.scene else stored.scene)


def _revision(name: str) -> str:
    """OpenCLIP pins none of the models that it downloads itself."""
    weights = CHECKPOINTS[name].revision if name in CHECKPOINTS else "unpinned"
    return f"{weights} {RECIPE}"


def names_by_role(names: ModelNames) -> dict[Role, str]:
    """All that the first run downloads, so that egomem works offline from then on."""
    return {"regions": names.regions, "scene": names.scene, "notes": names.notes}


def scene_model_name(given: str) -> str:
    """The name under which a memory records a `--model`: a folder becomes its absolute path."""
    folder = Path(given).expanduser()
    return str(folder.resolve()) if given not in CHECKPOINTS and folder.is_dir() else given
