"""A container for each program. `agent` runs inside it; the rest runs on the host."""
