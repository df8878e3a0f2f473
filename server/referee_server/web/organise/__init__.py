"""The pages that only organisers and staff see."""
