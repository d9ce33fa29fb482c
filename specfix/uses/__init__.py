"""Finds the lines of a user's programs and manifests that a change affects, for `--used-by`.

Nothing is run. `programs` and `manifests` collect every use of the API in a `Found`, and `matching`
picks those that a change affects. A use is "certain", or only "possible" if the type of an
expression had to be guessed.
"""
