"""Rows of formats 1 to 3 as this format has them, for migrating a memory, and for repairing it first."""

from collections.abc import Callable
from typing import Any

from egomem.records import key_of

Row = dict[str, Any]

_DISOWNED = key_of("disowned")


def current(table: str, rows: list[Row]) -> list[Row]:
    """All rows of a table, in its order, which stands in for the ids that they lack."""
    return [_CONVERSIONS[table](row, number) for number, row in enumerate(rows)]


def _recording(row: Row, _: int) -> Row:
    """Until format 3, four flags lay among its passes."""
    row.pop("ungrouped_from_s", None)  # all of its frames are described again
    if "has_holes" in row:
        return row
    row |= {"written_bytes": 0, "written_id": "", "is_replaced": False}
    until_s = {each["name"]: each["until_s"] for each in row.pop("passes_s")}
    until_s.pop("regroup", None)
    for column, name in ("has_orphans", "describe"), ("has_holes", "refill"), ("is_thinned", "thinned"):
        row[column] = until_s.pop(name, None) is not None
    return row | {"passes_s": [{"name": name, "until_s": each} for name, each in until_s.items()]}


def _example(row: Row, number: int) -> Row:
    """Each photo counts as one correction, and so does each place."""
    photo = str(number) if row["kind"] == "thing" else ""
    row.pop("embedding", None)
    return {"is_stale": False} | row | {"id": row.get("id") or key_of("name", row["key"], photo)[:8]}


def _rejection(row: Row, number: int) -> Row:
    """The key of "not mine" ended in the object's id."""
    if row.get("id"):
        return row
    row = row | {"id": key_of("rejection", row["key"], str(number))[:8], "words": "", "is_not_mine": False}
    if row["key"].startswith(_DISOWNED):
        return row | {
            "key": "",
            "is_not_mine": True,
            "object_id": int(row["key"].removeprefix(_DISOWNED), 16),
        }
    return row


_CONVERSIONS: dict[str, Callable[[Row, int], Row]] = {
    "recordings": _recording,
    "names": _example,
    "rejections": _rejection,
}
