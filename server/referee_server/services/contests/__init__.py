"""Contests, their settings and their calendar."""
