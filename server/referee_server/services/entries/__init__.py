"""Who has entered, what they have uploaded, and which version plays."""
