"""A running program: talking to it, timing it and watching its memory."""
