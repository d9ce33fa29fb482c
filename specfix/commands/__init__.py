"""One module for each command. Each gives `Result`s, and only these write to the disk."""
