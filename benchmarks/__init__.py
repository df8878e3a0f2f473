"""Measurements and soaks, each a make target. docs/performance.md has their results."""
