"""Two games to learn from. Read tricks.py first, and then hearts.py or spades.py."""
