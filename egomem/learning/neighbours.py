"""A growing set of vectors, and the nearest of them to another."""

from functools import cache
from typing import Any, Literal

import numpy as np
from numpy.typing import DTypeLike, NDArray

from egomem.records import Floats

# Reading every number of many long vectors is too slow for a control loop. So those are first compared by a
# random projection, and only the nearest by that in full.
SKETCH_DIMS, MAX_EXACT_NUMBERS, SHORTLIST = 48, 500_000, 128


class Rows:
    """An array that rows are added to."""

    def __init__(self, dtype: DTypeLike, *shape: int, order: Literal["C", "F"] = "C") -> None:
        self._buffer, self._count = np.empty((16, *shape), dtype, order), 0

    def __len__(self) -> int:
        return self._count

    @property
    def values(self) -> NDArray[Any]:
        return self._buffer[: self._count]

    def add(self, row: Any) -> None:
        if self._count == len(self._buffer):
            grown = np.empty_like(self._buffer, shape=(2 * self._count, *self._buffer.shape[1:]))
            grown[: self._count], self._buffer = self._buffer, grown
        self._buffer[self._count] = row
        self._count += 1


@cache
def _projection(dims: int) -> Floats:
    return np.random.default_rng(0).standard_normal((dims, SKETCH_DIMS), np.float32)


class Neighbours:
    """Some of the rows of `vectors`."""

    def __init__(self, vectors: Rows) -> None:
        dims = vectors.values.shape[1]
        self._vectors, self._rows = vectors, Rows(np.int64)
        self._projection = _projection(dims) if dims > SKETCH_DIMS * 4 // 3 else None
        # By columns, since a product with so narrow a matrix is then over twice as quick.
        self._sketches = Rows(np.float32, dims if self._projection is None else SKETCH_DIMS, order="F")
        self._half_squares = Rows(np.float32)
        self._origin: Floats | None = None

    def add(self, row: int) -> None:
        sketch = self._sketch(self._vectors.values[row])
        self._rows.add(row)
        self._sketches.add(sketch)
        self._half_squares.add(sketch @ sketch / 2)

    def nearest(self, vector: Floats, count: int) -> tuple[NDArray[np.int64], Floats]:
        """Their places in the order of adding, and their squared distances."""
        places, listed = np.arange(len(self._rows)), max(SHORTLIST, 4 * count)
        is_small = self._projection is not None and len(places) * len(vector) <= MAX_EXACT_NUMBERS
        if len(places) > listed and not is_small:
            distances = self._half_squares.values - self._sketches.values @ self._sketch(vector)
            places = np.argpartition(distances, listed)[:listed]
        differences = self._vectors.values[self._rows.values[places]] - vector
        squares = np.einsum("ij,ij->i", differences, differences)
        order = np.argsort(squares, kind="stable")[:count]
        return places[order], squares[order]

    def _sketch(self, vector: Floats) -> Floats:
        """From the first vector, so that a large part that all share does not drown their differences."""
        if self._origin is None:
            self._origin = vector.copy()
        moved = vector - self._origin
        return np.asarray(moved if self._projection is None else moved @ self._projection, np.float32)
