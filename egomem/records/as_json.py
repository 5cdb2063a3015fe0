"""Records as the JSON that commands print."""

from dataclasses import fields, is_dataclass
from datetime import date, datetime
from pathlib import Path
from typing import Any, ClassVar


class Record:
    """The base of the dataclasses that a user's program is given."""

    _not_in_json: ClassVar[tuple[str, ...]] = ()

    def to_dict(self) -> dict[str, Any]:
        return _fields_as_json(self, self._not_in_json)


def iso(time: datetime) -> str:
    return time.isoformat(timespec="milliseconds" if time.microsecond >= 1000 else "seconds")


def _fields_as_json(record: Any, without: tuple[str, ...] = ()) -> dict[str, Any]:
    names = (each.name for each in fields(record) if each.name not in without)
    return {name: _as_json(name, getattr(record, name)) for name in names}


def _as_json(name: str, value: Any) -> Any:
    match value:
        case Record():
            return value.to_dict()
        case datetime():
            return iso(value)
        case date() | Path():
            return str(value)
        case tuple():
            return [_as_json(name, each) for each in value]
        case float() if name == "box":
            return round(value, 4)
        case float() if name == "confidence" or name.endswith("_s"):
            return round(value, 3)
    return _fields_as_json(value) if is_dataclass(value) else value
