"""Whole dumps: datasets that resume and update, their export, and clusters."""
