"""The coach on the site: versions' analyses, games' reviews, and the queue that they share."""
