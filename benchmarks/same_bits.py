"""Print a checksum of each picture model's output for one photo, to compare two processors.

    python -m benchmarks.same_bits

`valgrind --tool=none python -m benchmarks.same_bits` runs it as a processor with only AVX2 would.
"""

import hashlib
from pathlib import Path

import numpy as np
from PIL import Image

from egomem import Progress
from egomem.models import catalog
from egomem.models.bundle import Models
from egomem.models.regions.thresholds import BALANCED_TOKENS

PHOTO = Path(__file__).parents[1] / "sample_data/keys.jpg"


def main() -> None:
    models, picture = Models(catalog.default_names(), Progress()), np.asarray(Image.open(PHOTO))
    outputs = {
        models.names.scene: models.scene.embed_pictures([picture]),
        models.names.regions: models.regions.detect([picture], BALANCED_TOKENS)[0].vectors,
    }
    for name, vectors in outputs.items():
        print(hashlib.sha256(vectors.tobytes()).hexdigest()[:16], name)


if __name__ == "__main__":
    main()
