"""Accuracy, speed and memory measurements. docs/accuracy.md and docs/speed.md say how to run them."""
