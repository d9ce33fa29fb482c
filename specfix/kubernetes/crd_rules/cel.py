"""The faults of a CRD's CEL rules that show without compiling them.

The rules are the entries of `x-kubernetes-validations`, written in the Common Expression Language.
In a rule, `self` is the value being checked, and `oldSelf` is that value before an update. A `Node`
is one schema of the CRD, with what is known about the schemas around it.
"""

import re
from collections.abc import Iterator

from specfix.kubernetes.crd_rules.keywords import EMBEDDED, INT_OR_STRING, RULES, Schema
from specfix.kubernetes.crd_rules.nodes import RESOURCE_FIELDS, Node

_REASONS = ("FieldValueInvalid", "FieldValueForbidden", "FieldValueRequired", "FieldValueDuplicate")
_QUOTE = "'{3}|\"{3}|'|\""
_STRING_OR_COMMENT = re.compile(
    rf"""
      [rR](?P<raw_quote>{_QUOTE}) .*? (?:(?P=raw_quote)|\Z)     # a raw string
    | (?P<quote>{_QUOTE}) (?>\\.|.)*? (?:(?P=quote)|\Z)         # a string with escapes
    | //[^\n]*                                                  # a comment
    """,
    re.VERBOSE | re.DOTALL,
)
# For example `self.spec.?size`.
_SELECTION = re.compile(
    r"""
    (?<![\w.]) (?P<variable>self|oldSelf)
    (?P<fields>
        (?: \.\??[A-Za-z_]\w*+      # `.name`, or the optional `.?name`
            (?!\s*\()               # but not a method, which has `(` after it
        )*
    )
    (?!\w)
    """,
    re.VERBOSE,
)
# A macro such as `all(self, ...)` can bind `self` or `oldSelf` to another value.
_REBINDING = re.compile(r"\b(?:self|oldSelf)[\s)]*,")
# How CEL spells these parts of a property's name. They are replaced in this order.
_ESCAPES = {"__": "__underscores__", ".": "__dot__", "-": "__dash__", "/": "__slash__"}


def cel_faults(node: Node) -> Iterator[str]:
    """Yield why a server would refuse the rules of this schema."""
    for rule in node.schema.get(RULES, ()):
        yield from _form_faults(rule)

        code = _without_strings(rule.get("rule", ""))
        if node.in_unkeyed_list and _surely_uses_old_self(code):
            yield "A rule cannot use `oldSelf` within a list that is not of the type map."
        if rule.get("optionalOldSelf") and "oldSelf" not in code:
            yield "`optionalOldSelf` needs a rule that uses `oldSelf`."

        # A resource's `apiVersion`, `kind` and `metadata` need not declare their properties.
        if not node.in_resource_field:
            message_code = _without_strings(rule.get("messageExpression", ""))
            yield from _selection_faults(code, node)
            yield from _selection_faults(message_code, node)


def _form_faults(rule: Schema) -> Iterator[str]:
    """Yield the faults in a rule's fields that need no look at the CEL code itself."""
    expression = rule.get("rule", "").strip()
    if not expression:
        yield f"Each entry of `{RULES}` needs a `rule`."
    for key in ("message", "messageExpression", "fieldPath"):
        if rule.get(key) and not rule[key].strip(" \t\r\n"):
            yield f"The `{key}` of a rule cannot be blank."
    if "\n" in rule.get("message", "").strip():
        yield "The `message` of a rule must be one line."
    if "\n" in expression and not rule.get("message"):
        yield "A rule of several lines needs a `message`."
    if "reason" in rule and rule["reason"] not in _REASONS:
        yield f"The `reason` of a rule must be one of {', '.join(_REASONS)}."


def _without_strings(expression: str) -> str:
    """Return an expression with a space in the place of each string and comment."""
    return _STRING_OR_COMMENT.sub(" ", expression)


def _surely_uses_old_self(code: str) -> bool:
    variables = {selection["variable"] for selection in _SELECTION.finditer(code)}
    return "oldSelf" in variables and not _REBINDING.search(code)


def _selection_faults(code: str, node: Node) -> Iterator[str]:
    """Yield a fault for each `self.a.b` in the code that names an undeclared property."""
    if _REBINDING.search(code):
        return
    for selection in _SELECTION.finditer(code):
        names = re.findall(r"\w+", selection["fields"])
        path = _path_to_unknown_property(selection["variable"], names, node)
        if path:
            yield f"A rule uses `{path}`, which is no property."


def _path_to_unknown_property(variable: str, names: list[str], node: Node) -> str | None:
    """Follow the names from a node. If one is no property, return the path up to it."""
    schema = node.schema
    is_resource = node.is_resource
    path = variable
    for name in names:
        if _takes_any_name(schema) or (is_resource and name in RESOURCE_FIELDS):
            return None
        path += f".{name}"
        inner = _property_called(name, schema)
        if inner is None:
            return path
        schema = inner
        is_resource = EMBEDDED in inner
    return None


def _takes_any_name(schema: Schema) -> bool:
    """CEL takes any name as the key of a map, or as a field of a value without a type."""
    return "additionalProperties" in schema or INT_OR_STRING in schema or "type" not in schema


def _property_called(cel_name: str, schema: Schema) -> Schema | None:
    """Return the schema of the property that CEL spells as `cel_name`, or None."""
    properties: dict[str, Schema] = schema.get("properties", {})
    if cel_name in properties:
        return properties[cel_name]
    for name, inner in properties.items():
        # A reserved word such as `if` is spelt `__if__`.
        if cel_name in (_escaped(name), f"__{name}__"):
            return inner
    return None


def _escaped(name: str) -> str:
    for text, escape in _ESCAPES.items():
        name = name.replace(text, escape)
    return name
