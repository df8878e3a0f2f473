"""The server's commands, which `referee` finds by their entry points."""
