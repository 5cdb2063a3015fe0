"""Frames in: choose keyframes, embed them and commit them in batches."""
