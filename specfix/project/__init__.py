"""The world outside: the config, the lock, downloads, and the files that specfix writes."""
