"""Erasing one person's data and uploads, while everyone else's results stand."""
