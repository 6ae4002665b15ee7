"""A model: its stored form, and the engine that runs it."""
