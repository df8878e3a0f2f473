"""From a file or a folder, as people send it, to a clean folder and the commands that run it."""
