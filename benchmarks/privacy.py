"""How much of an excluded room gets through, and pictures from which to count the faces that do.

    python -m benchmarks.privacy DATA SCRATCH

The stored frames of the labelled clips go through the gate, with the kitchen as the room to keep out. DATA's
photos/ are of COCO: those with a toilet stand for bathrooms, and those with a person are blurred
into SCRATCH/faces-N.png.
"""

import json
from datetime import UTC

import numpy as np
from PIL import Image, ImageOps

from benchmarks.labelled import Data
from egomem import Memory, pictures
from egomem.ingest.privacy import Gate, Privacy
from egomem.models.faces import without_faces
from egomem.records import Frame
from egomem.system.settings import Exclusions

NOT_KITCHENS = "office_loop.mp4", "phone_desk_pan.mp4", "tum_fr1_rpy.mp4", "wear_notebook_stickers.mp4"
PEOPLE, COLUMNS, TILE_PX = 48, 4, 400


def rooms(memory: Memory, judge) -> None:
    for place in "kitchen", "bathroom":
        privacy = Privacy(Exclusions((place,)), UTC, (), judge([place]))
        counts = {True: np.zeros(2, int), False: np.zeros(2, int)}
        for recording in memory.recordings():
            stored = memory._store.frames(recording.stored, "webp")
            frames = (Frame(each.offset_s, pictures.decode(each.webp)) for each in stored)
            passed = sum(1 for _ in Gate(recording).passing(frames, privacy))
            counts[place == "kitchen" and recording.source.name not in NOT_KITCHENS] += passed, len(stored)
        print(f"{place}: through {counts[True]} of that room, and {counts[False]} of others", flush=True)


def main() -> None:
    arguments = Data.parser(__doc__).parse_args()
    data = Data(arguments.data, arguments.scratch)
    memory, folder = data.clips("footage").memory, arguments.data / "photos"
    judge = memory._work.excluder.place_test
    labels = json.loads((folder / "labels.json").read_text())

    def photos_with(name: str) -> list[np.ndarray]:
        files = [file for file, boxes in labels.items() if any(box["name"] == name for box in boxes)]
        return [np.array(Image.open(folder / "images" / file).convert("RGB")) for file in files]

    people = [without_faces(each, data.models) for each in photos_with("person")[:PEOPLE]]
    tiles = [np.array(ImageOps.pad(Image.fromarray(each), (TILE_PX, TILE_PX * 3 // 4))) for each in people]
    rows = [np.hstack(tiles[at : at + COLUMNS]) for at in range(0, len(tiles), COLUMNS)]
    for number, at in enumerate(range(0, len(rows), COLUMNS)):
        Image.fromarray(np.vstack(rows[at : at + COLUMNS])).save(arguments.scratch / f"faces-{number}.png")
    bathrooms = photos_with("toilet")
    print(
        f"single photos of bathrooms: {sum(map(judge(['bathroom']), bathrooms))} of {len(bathrooms)} kept out"
    )
    rooms(memory, judge)


if __name__ == "__main__":
    main()
