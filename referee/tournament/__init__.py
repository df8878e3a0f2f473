"""Pairings, ratings and the sequential test. No I/O."""
