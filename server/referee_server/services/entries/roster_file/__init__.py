"""Reads a class list as learning systems and spreadsheets save it. Nothing here is stored."""
