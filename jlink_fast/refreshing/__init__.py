"""Bringing a model's vocabularies up to date from their makers' files."""
