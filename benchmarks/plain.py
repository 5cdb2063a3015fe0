"""The baseline for speed: what a user would write. OpenCV, a frame a second, fp32 torch, a NumPy matrix.

python -m benchmarks.plain ingest MATRIX.npy VIDEO...
python -m benchmarks.plain ask MATRIX.npy QUESTION
"""

import sys

import cv2
import numpy as np
import torch
from tokenizers import Tokenizer

from egomem.models.cache import model_folder
from egomem.models.catalog import DEFAULT_SCENE
from egomem.models.scene.siglip import load_siglip


def ingest(model: torch.nn.Module, matrix: str, videos: list[str]) -> None:
    vectors = []
    for video in videos:
        capture, number = cv2.VideoCapture(video), 0
        step = round(capture.get(cv2.CAP_PROP_FPS))
        while (read := capture.read())[0]:
            if number % step == 0:
                rgb = cv2.resize(read[1], (224, 224), interpolation=cv2.INTER_AREA)[..., ::-1]
                pixels = torch.from_numpy(rgb.astype(np.float32) / 127.5 - 1).permute(2, 0, 1)
                vectors.append(model.encode_image(pixels[None], normalize=True)[0].numpy())
            number += 1
    np.save(matrix, np.stack(vectors))


def main() -> None:
    command, matrix, *rest = sys.argv[1:]
    folder = model_folder(DEFAULT_SCENE)
    model = load_siglip(DEFAULT_SCENE, folder)
    with torch.inference_mode():
        if command == "ingest":
            ingest(model, matrix, rest)
        else:
            tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
            tokenizer.enable_padding(length=64, pad_id=0)
            text = model.encode_text(torch.tensor([tokenizer.encode(rest[0]).ids]))[0].numpy()
            print("best frame:", (np.load(matrix) @ text).argmax())


if __name__ == "__main__":
    main()
