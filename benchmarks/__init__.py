"""Accuracy, speed and memory measurements. docs/measurements.md says how to run them."""
