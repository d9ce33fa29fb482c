"""A module for each command, and what they share. Only these write to a project."""
