"""Each command's work: it composes the stages, and returns results for the reports to show."""
