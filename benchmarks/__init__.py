"""Accuracy and speed, each beside its peers. Run one with python -m benchmarks.NAME."""
