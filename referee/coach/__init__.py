"""Why a bot loses, found by playouts. No I/O and no clock: docs/coach.md has the method."""
