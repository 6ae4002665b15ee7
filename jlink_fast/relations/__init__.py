"""What a text says of its mentions: which are absent, and how the others are related."""
