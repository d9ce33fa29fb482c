"""Formats the results of commands as text, Markdown, JSON or GitHub annotations.

`outline` turns results into the `blocks` that `text` and `markdown` print.
"""
