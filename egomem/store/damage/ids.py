"""Mend the ids that tie rows to their recordings. One changed character would cut them off."""

from egomem.store import migrations, spares
from egomem.store.filters import one_of
from egomem.store.writer import Writer


def restore_recordings(store: Writer, *, is_damaged: bool) -> bool:
    """From their spare copies: all if the table was damaged, and else those that it lacks. False if none."""
    listed = set(store.open_table("recordings").to_table(["id"])["id"].to_pylist())
    spare_ids = spares.ids(store)
    missing = spare_ids - listed
    if not (is_damaged or missing):
        return False
    migrations.rewrite(store, "recordings")
    restored = [each for each in spares.load(store) if is_damaged or each.id in missing]
    twins = [each for each in listed - spare_ids if _meant(each, {one.id for one in restored})]
    store.open_table("recordings").delete(one_of("id", twins))
    store.put(*restored)
    for unreadable in missing - {each.id for each in restored}:
        spares.remove(store, unreadable)
    return True


def mend_ids(store: Writer) -> bool:
    """Give rows back to their recordings. False if there were none to give."""
    known, was_mended = set(store.stored()), False
    for name, strays in stray_ids(store, known).items():
        for stray in strays:
            if meant := _meant(stray, known):
                store.open_table(name).update({"recording_id": f"'{meant}'"}, one_of("recording_id", [stray]))
                was_mended = True
    return was_mended


def has_strays(store: Writer, known: set[str]) -> bool:
    """A name outlasts the footage that it was taught from, so it does not count."""
    return any(strays for name, strays in stray_ids(store, known).items() if name != "names")


def stray_ids(store: Writer, known: set[str]) -> dict[str, set[str]]:
    """By table, those that name no recording."""
    columns = {name: store.open_table(name).to_table(["recording_id"]) for name in store.keyed_tables()}
    return {name: set(rows[0].drop_null().unique().to_pylist()) - known for name, rows in columns.items()}


def _meant(damaged: str, ids: set[str]) -> str | None:
    """Ids are random, so no two real ones differ in one character alone."""
    as_long = (each for each in ids if len(each) == len(damaged) and each.isalnum())
    return next((each for each in as_long if sum(map(str.__ne__, each, damaged)) == 1), None)
