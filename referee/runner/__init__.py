"""Plays matches over several processes, for the command line. It prints nothing."""
