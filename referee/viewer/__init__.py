"""A game as people see it, and the page assets that the site and `--html` share."""
