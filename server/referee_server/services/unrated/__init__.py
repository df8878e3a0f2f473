"""Challenges, and people's live games against bots."""
