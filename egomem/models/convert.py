"""Turn one downloaded model into what egomem runs: `python -m egomem.models.convert ROLE NAME FOLDER`.

It runs as a child process, so that torch and the gigabytes a conversion takes leave with it.
"""

import shutil
import sys
from pathlib import Path
from typing import TYPE_CHECKING, cast

from tokenizers import Tokenizer

from egomem.errors import ModelError
from egomem.models.cache import REFUSED
from egomem.models.catalog import CHECKPOINTS, Role
from egomem.models.download import download
from egomem.system.lazy import lazy_import
from egomem.system.progress import Progress

if TYPE_CHECKING:
    from egomem.models import to_onnx
else:
    to_onnx = lazy_import("egomem.models.to_onnx")
converters = lazy_import("ctranslate2.converters")


def convert(role: Role, name: str, folder: Path) -> None:
    if role == "notes":
        source = download(CHECKPOINTS[name], Progress())
        Tokenizer.from_file(str(source / "tokenizer.json"))  # a damaged one must fail here, not be copied
        shutil.copyfile(source / "tokenizer.json", folder / "tokenizer.json")
        shutil.copyfile(source / "onnx/model.onnx", folder / "text.onnx")
    elif role == "speech":
        source = download(CHECKPOINTS[name], Progress())
        converter = converters.TransformersConverter(str(source), copy_files=["tokenizer.json"])
        converter.convert(str(folder), quantization="int8", force=True)
    else:
        to_onnx.export_towers(role, name, folder)


if __name__ == "__main__":
    try:
        convert(cast(Role, sys.argv[1]), sys.argv[2], Path(sys.argv[3]))
    except ModelError as error:
        print(error)
        sys.exit(REFUSED)
