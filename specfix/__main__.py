"""Lets `python -m specfix` do what `specfix` does."""

from specfix.cli import main

main()
