"""Reading what entrants handed in: its source, the zip of it all, and which of it is alike."""
