"""The site, its API, the scheduler and the workers."""
