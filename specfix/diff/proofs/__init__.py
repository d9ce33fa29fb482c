"""Proofs about the values that schemas allow, such as that one schema includes another.

`inclusion` is the entry point. Schemas are read strictly by the rules of their dialect, and not
leniently as the generated models read them.
"""
