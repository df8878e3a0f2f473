"""Users, their passwords and tokens, and what each may see."""
