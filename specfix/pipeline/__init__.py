"""What commands work on: a `Build`, and a `Comparison` of two. Nothing here writes to a project."""
