"""Matches as work in a queue, and as stored results."""
