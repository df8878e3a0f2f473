"""Source code as people read it: its files, its colours and its changes. Nothing here runs it."""
