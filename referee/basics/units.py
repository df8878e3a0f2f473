MB = 1024 * 1024
DAY = 24 * 3600
"""In seconds."""
