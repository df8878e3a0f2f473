"""A cup: its seeds, its ties, and the evening at which it is revealed."""
