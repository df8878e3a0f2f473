"""Runs the user's own bots on Windows, with no confinement and no shell."""
