"""The episodic-memory tasks of Ego4D (Grauman et al., 2022), through egomem's public API alone."""

from egomem.ego4d.run import Report, run

__all__ = ["Report", "run"]
