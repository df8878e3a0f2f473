"""A running program on Windows, which has no signals, no /proc, and no `poll` for pipes."""
