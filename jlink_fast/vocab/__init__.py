"""Vocabularies: the concepts that mentions are linked to, and their names."""
