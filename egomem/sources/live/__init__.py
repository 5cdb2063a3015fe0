"""Frames from a running camera or program."""
