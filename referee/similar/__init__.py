"""Finds bots whose code is alike. docs/similar.md has the method."""
