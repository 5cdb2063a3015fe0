"""Questions to the memory that the format 1 release wrote. See tests/fixtures/format1/README.md."""

from egomem import Memory
from tests.real.test_sample import assert_last_view


def test_a_migrated_memory_answers_without_its_videos(format1):
    memory = Memory(format1, device="cpu")
    assert_last_view(keys := memory.ask("where are my keys"), "keys")
    assert keys.sightings[0].pose.frame == "map" and keys.coverage.pending == 1
    assert_last_view(mug := memory.ask("where is my lucky mug"), "blue mug")
    assert mug.understood.taught
    assert memory.ask("where is the clicker").sightings[0].label == "clicker"
    assert memory.ask("where is the parcel").notes[0].offset_s == 25

    wallet = memory.ask(
        "where is my wallet", after="2025-06-14T18:30:20+02:00", before="2025-06-14T18:30:34+02:00"
    )
    assert wallet.status != "seen" and wallet.rejected == 1
    memory.undo(next(each.id for each in memory.corrections() if each.kind == "not_it"))
    assert_last_view(memory.ask("where is my wallet"), "wallet")
