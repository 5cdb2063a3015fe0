from datetime import timedelta

import lance

from egomem.search import shortlist
from egomem.store import reader, upkeep
from tests.footage import START, write_video


def test_the_index_is_built_and_refreshed_unasked_and_changes_no_answer(memory, tmp_path, monkeypatch):
    monkeypatch.setattr(upkeep, "MIN_INDEXED_ROWS", 400)
    monkeypatch.setattr(upkeep, "MAX_SMALL_FILES", 0)
    monkeypatch.setattr(shortlist, "FIRST_WINDOW_FRAMES", 20)
    monkeypatch.setattr(shortlist, "MATCHES_PER_WINDOW", 100)
    monkeypatch.setattr(reader, "EXACT_FRAMES", 0)
    stories = [("red", 0, 140), ("blue", 7, 8, (0.6, 0.1, 0.7, 0.3))], [("red", 0, 99)], [("green", 50, 52)]
    for day, story in enumerate(stories):
        video = write_video(tmp_path / f"{day}.mp4", 150, story, size=(160, 90))
        memory.ingest(video, start=START + timedelta(days=day))

    regions = lance.dataset(memory.path / "tables/regions.lance")
    assert regions.stats.index_stats("vector_idx")["num_unindexed_rows"] == 0
    assert len(regions.get_fragments()) <= 2 and len(regions.versions()) <= 4

    def last_seen():
        answers = [memory.ask(f"{colour} square") for colour in ("red", "blue", "green", "yellow")]
        return [[(each.source.stem, each.offset_s) for each in answer.sightings[:1]] for answer in answers]

    indexed = last_seen()
    monkeypatch.setattr(reader, "BROAD_FRAMES", 0)
    assert last_seen() == indexed
    monkeypatch.setattr(reader, "BROAD_FRAMES", 10**9)
    monkeypatch.setattr(reader, "EXACT_FRAMES", 10**9)
    assert indexed == last_seen() == [[("1", 99)], [("0", 8)], [("2", 52)], []]
