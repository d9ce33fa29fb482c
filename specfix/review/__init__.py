"""The base commit of a review, and what the change under review may read and download."""
