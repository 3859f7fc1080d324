"""Telling the pairs that translate each other from those that do not."""
