"""Which models egomem uses, and where their weights come from."""

from pathlib import Path

from egomem.models import regions
from egomem.records import Checkpoint, ModelNames, PinnedFile

DEFAULT_SCENE = "ViT-B-16-SigLIP2"
FORMER_DEFAULT_SCENE = "ViT-B-16-SigLIP"  # of formats 1 to 3
REGIONS = regions.CHECKPOINT.repo
NOTES = "Xenova/all-MiniLM-L6-v2"  # the ONNX build of sentence-transformers' model
SPEECH = "openai/whisper-base"
RECIPE = "pooled-1"  # change it when the same weights would describe a frame or an object in another way

# The models that ONNX Runtime runs, and the folders of their graphs. Any other scene model runs in torch.
GRAPHS = {
    DEFAULT_SCENE: Path(__file__).parent / "scene/graphs",
    REGIONS: Path(__file__).parent / "regions/graphs",
}


def _pinned(repo: str, revision: str, *files: tuple[str, int, str]) -> Checkpoint:
    """Each file is given as its name, its size in bytes and its SHA-256."""
    return Checkpoint(repo, revision, tuple(PinnedFile(*each) for each in files))


CHECKPOINTS = {REGIONS: regions.CHECKPOINT}
CHECKPOINTS[FORMER_DEFAULT_SCENE] = _pinned(
    "google/siglip-base-patch16-224",
    "7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed",
    ("tokenizer.json", 2_399_357, "c6e405cb7c670d56636a9402c81023a55bc6c3c53d89cf02b92f5c5005bfe920"),
    ("model.safetensors", 812_672_320, "2c63cb7d1f2e95ba501893cbb8faeb4ea9a3af295498d35097126228659c2af8"),
)
CHECKPOINTS[DEFAULT_SCENE] = _pinned(
    "google/siglip2-base-patch16-224",
    "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2",
    ("tokenizer.json", 34_363_039, "cb9140fae3ac5122c972d37adf83e1248471a38147ad76f8215c8872c6fd8322"),
    ("model.safetensors", 1_500_800_904, "612923381c76ec5a9bed335d1c48827e3f2e506ac31b044b63b2031fadee6a0b"),
)
CHECKPOINTS[NOTES] = _pinned(
    NOTES,
    "751bff37182d3f1213fa05d7196b954e230abad9",
    ("tokenizer.json", 711_661, "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0"),
    ("onnx/model.onnx", 90_387_606, "759c3cd2b7fe7e93933ad23c4c9181b7396442a2ed746ec7c1d46192c469c46e"),
)
CHECKPOINTS[SPEECH] = _pinned(
    SPEECH,
    "e37978b90ca9030d5170a5c07aadb050351a65bb",
    ("config.json", 1_983, "a153c53883a6799b6f056b4a8d1a515c9926d03994682ba88a7616618d7da0c1"),
    ("generation_config.json", 3_807, "444b3f636d2fff89dd9ecf549e2a085b61f7ff0fa0246d4628bac6a3b8cc9ba4"),
    ("preprocessor_config.json", 184_990, "9b5cd03a36fbb8a627c64d98a5b5b126ead95a77720723944487311f0110b666"),
    ("tokenizer.json", 2_480_466, "27fc476bfe7f17299480be2273fc0608e4d5a99aba2ab5dec5374b4482d1a566"),
    ("tokenizer_config.json", 282_683, "2a4c4281cf9f51ac6ccc406fdc711a087afe6530f671fa7b80953edc498275ce"),
    ("model.safetensors", 290_403_936, "07cadb9f25677c8d50df603e66a98fbd842cce45047139baeb16e6219a1e807b"),
)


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


def needed_by(names: ModelNames) -> list[str]:
    """All that a first ingest downloads, so that egomem works offline from then on."""
    return [names.regions, names.scene, names.notes]


def scene_model_name(given: str) -> str:
    """The name under which a memory records a `--model`: a folder becomes its absolute path."""
    folder = Path(given).expanduser()
    return str(folder.resolve()) if given not in CHECKPOINTS and folder.is_dir() else given
