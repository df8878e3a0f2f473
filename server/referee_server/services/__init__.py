"""What the server does, apart from HTTP. Functions that change things expect `writing`."""
