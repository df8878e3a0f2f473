"""Unpacks, builds and runs strangers' programs. It knows nothing about games."""
