"""Plays games between programs: seats, the protocol, the clock, deals, faults, saved games."""
