"""The computations behind the commands. Nothing here writes to a project.

A `Build` is one package's upstream spec (the spec as its publisher has it), with the overlays
applied and the Python classes planned. A `Comparison` is the difference between two builds.
"""
