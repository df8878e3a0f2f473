"""A saved game as frames, and the page assets that the site and `--html` share."""
