"""What the workers and the scheduler do."""
