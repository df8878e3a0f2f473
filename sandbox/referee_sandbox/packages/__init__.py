"""Python packages for bots: from a typed list to exact versions, and to a folder in the cache."""
