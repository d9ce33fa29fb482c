"""Corrects an installed SDK's classes in place, when the program imports them.

`correction` defines a change, and `installer` decides when to apply it. `enums`,
`setters` and `pydantic_fields` each apply it to one kind of class. A name with `stock`
in it means the SDK's original code, before any correction.
"""
