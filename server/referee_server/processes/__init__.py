"""Starts each part of the server, and all of them together."""
