"""Every Python bot runs this first, as `sitecustomize`. It is never imported here."""

import sys

# Unbuffered, `print` would write a reply and its newline apart, and wake the referee twice.
sys.stdout.reconfigure(write_through=False, line_buffering=True)  # type: ignore[union-attr]
