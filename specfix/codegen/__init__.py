"""A spec as a Python package. Python decides, and templates print."""
