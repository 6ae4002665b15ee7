"""Corpora and vocabularies to a model."""

from jlink_fast.training.recipe import train

__all__ = ["train"]
