"""Which models egomem uses, and where their weights come from."""

from pathlib import Path
from typing import Literal

from egomem.models import regions
from egomem.records import Checkpoint, ModelNames

Role = Literal["scene", "regions", "identity", "notes", "speech", "judge_image", "judge_text"]
FOR_INGEST: tuple[Role, ...] = "regions", "scene", "identity"
# About how long each takes to prepare on two cores.
PREPARING_S: dict[Role, float] = {
    "regions": 60,
    "scene": 80,
    "identity": 30,
    "notes": 2,
    "speech": 20,
    "judge_image": 130,
    "judge_text": 120,
}


DEFAULT_SCENE = "ViT-B-16-SigLIP"
REGIONS = regions.CHECKPOINT.repo
IDENTITY = "facebook/dinov2-small"
NOTES = "Xenova/all-MiniLM-L6-v2"  # the ONNX build of sentence-transformers' model
SPEECH = "openai/whisper-base"
JUDGE_IMAGE, JUDGE_TEXT = "siglip-so400m-image", "siglip-so400m-text"

_JUDGE = Checkpoint(
    "google/siglip-so400m-patch14-384",
    "9fdffc58afc957d1a03a25b10dba0329ab15c2a3",
    ("config.json", "tokenizer.json", "model.safetensors"),
    3514,
    "ea2abad2b7f8a9c1aa5e49a244d5d57ffa71c56f720c94bc5d240ef4d6e1d94a",
)
CHECKPOINTS = {
    JUDGE_IMAGE: _JUDGE,
    JUDGE_TEXT: _JUDGE,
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
    IDENTITY: Checkpoint(
        IDENTITY,
        "ed25f3a31f01632728cabb09d1542f84ab7b0056",
        ("config.json", "model.safetensors"),
        88,
        "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1",
    ),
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
    return ModelNames(scene or DEFAULT_SCENE, REGIONS, IDENTITY, NOTES)


def names_by_role(names: ModelNames, *, judged: bool) -> dict[Role, str]:
    """All that the first run downloads, so that egomem works offline from then on."""
    roles: dict[Role, str] = {
        "regions": names.regions,
        "scene": names.scene,
        "identity": names.identity,
        "notes": names.notes,
    }
    if judged:
        roles |= {"judge_image": JUDGE_IMAGE, "judge_text": JUDGE_TEXT}
    return roles


def scene_model_name(given: str) -> str:
    """The name under which a memory records a `--model`: a folder becomes its absolute path."""
    folder = Path(given).expanduser()
    return str(folder.resolve()) if given not in CHECKPOINTS and folder.is_dir() else given
