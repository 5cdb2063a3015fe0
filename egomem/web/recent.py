"""What the server remembers between requests."""

from typing import TypeVar

Value = TypeVar("Value")


class Recent(dict[str, Value]):
    """It keeps only the values that were put in last."""

    def __init__(self, most: int) -> None:
        self._most = most

    def keep(self, key: str, value: Value) -> None:
        self.pop(key, None)
        self[key] = value
        for old in list(self)[: -self._most]:
            self.pop(old, None)
