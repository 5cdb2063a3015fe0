from datetime import timedelta

import lance

from egomem.ingest import grouping
from egomem.search.objects import scoring
from egomem.store import tidying
from tests.footage import START, write_video


def test_the_index_is_built_and_refreshed_unasked_and_changes_no_answer(memory, tmp_path, monkeypatch):
    monkeypatch.setattr(grouping, "LIFESPAN_S", 0.5)  # so that every view is an object
    monkeypatch.setattr(tidying, "MIN_INDEXED_OBJECTS", 280)
    monkeypatch.setattr(tidying, "MAX_UNINDEXED_OBJECTS", 100)
    monkeypatch.setattr(tidying, "MAX_SMALL_FILES", 0)
    stories = [("red", 0, 140), ("blue", 7, 8, (0.6, 0.1, 0.8, 0.4))], [("red", 0, 99)], [("green", 50, 52)]
    for day, story in enumerate(stories):
        video = write_video(tmp_path / f"{day}.mp4", 150, story, size=(160, 90), fps=1, gop=1)
        memory.ingest(video, start=START + timedelta(days=day))

    objects = lance.dataset(memory.path / "tables/objects.lance")
    assert objects.stats.index_stats("scene_idx")["num_unindexed_rows"] == 0
    assert len(objects.get_fragments()) <= 2 and len(objects.versions()) <= 4

    def last_seen():
        answers = [memory.ask(f"{colour} square") for colour in ("red", "blue", "green", "yellow")]
        answers += [memory.ask("red square", before=START + timedelta(seconds=30))]
        return [[(each.source.stem, each.offset_s) for each in answer.sightings[:1]] for answer in answers]

    exact = last_seen()
    monkeypatch.setattr(scoring, "EXACT_FRAMES", 20)
    monkeypatch.setattr(scoring, "FROM_INDEX", 60)
    assert exact == last_seen() == [[("1", 99)], [("0", 8)], [("2", 52)], [], [("0", 30)]]
