"""Reading, checking and writing models."""
