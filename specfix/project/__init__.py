"""A project on the disk: its config, its lock, its history in git, and what specfix writes."""
