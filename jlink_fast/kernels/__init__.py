"""Compiled loops over plain arrays. They hold no lock and allocate nothing."""
