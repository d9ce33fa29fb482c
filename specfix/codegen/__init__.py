"""Generates a Python package from a spec.

`plan` decides which classes and methods there are, and names them. `render` and `render_api` turn
that plan into files. Each piece of source is prepared in Python, as a "view", so that the templates
only print.

Types come from the shapes of `specfix.spec.shapes`, in which a "record" is an object with
properties. A "drop-in" is a package whose models replace those of the official Kubernetes client.
"""
