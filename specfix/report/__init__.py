"""Results as text, Markdown, JSON and GitHub annotations."""
