"""Reads an installed SDK's models into an OpenAPI document.

This package runs in the user's interpreter, which has the SDK and need not have specfix. So it
imports only itself and the standard library, and keeps to Python 3.10.
"""
