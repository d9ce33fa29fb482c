"""Calling an API over HTTP."""
