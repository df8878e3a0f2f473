"""Plays the move that looks best right now.

Its judgement is in the kit (referee/kit/greedy.py), where any bot can use it for playouts.
"""

from referee.kit import run
from referee.kit.greedy import greedy

run(greedy)
