"""The ladder and the final: their next matches, standings and grades."""
