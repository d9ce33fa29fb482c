"""The faults of a CRD's CEL rules that show without compiling them."""

import re
from collections.abc import Iterator

from specfix.kubernetes.crd_rules.keywords import EMBEDDED, INT_OR_STRING, RULES, Schema
from specfix.kubernetes.crd_rules.nodes import RESOURCE_FIELDS, Node

_REASONS = ("FieldValueInvalid", "FieldValueForbidden", "FieldValueRequired", "FieldValueDuplicate")
_QUOTE = "'{3}|\"{3}|'|\""
_TEXT_OR_COMMENT = re.compile(
    rf"[rR]({_QUOTE}).*?(?:\1|\Z)|({_QUOTE})(?>\\.|.)*?(?:\2|\Z)|//[^\n]*", re.DOTALL
)
# A name before `(` is a method, and no property.
_SELECTION = re.compile(r"(?<![\w.])(self|oldSelf)((?:\.\??[A-Za-z_]\w*+(?!\s*\())*)(?!\w)")
# A macro such as `all(self, ...)` can give the name to something else.
_REBINDING = re.compile(r"\b(?:self|oldSelf)[\s)]*,")
_ESCAPES = {"__": "__underscores__", ".": "__dot__", "-": "__dash__", "/": "__slash__"}


def cel_faults(node: Node) -> Iterator[str]:
    """Why a server would refuse the rules of this schema."""
    for rule in node.schema.get(RULES, ()):
        yield from _form_faults(rule)
        code = _code_of(rule.get("rule", ""))
        uses_old = any(match[1] == "oldSelf" for match in _SELECTION.finditer(code))
        if uses_old and node.in_unkeyed_list and not _REBINDING.search(code):
            yield "A rule cannot use `oldSelf` within a list that is not of the type map."
        if rule.get("optionalOldSelf") and "oldSelf" not in code:
            yield "`optionalOldSelf` needs a rule that uses `oldSelf`."
        if not node.in_resource_field:
            for each in (code, _code_of(rule.get("messageExpression", ""))):
                yield from _unknown_selections(each, node)


def _form_faults(rule: Schema) -> Iterator[str]:
    if not rule.get("rule", "").strip():
        yield f"Each entry of `{RULES}` needs a `rule`."
    for key in ("message", "messageExpression", "fieldPath"):
        if rule.get(key) and not rule[key].strip(" \t\r\n"):
            yield f"The `{key}` of a rule cannot be blank."
    if "\n" in rule.get("message", "").strip():
        yield "The `message` of a rule must be one line."
    if "\n" in rule.get("rule", "").strip() and not rule.get("message"):
        yield "A rule of several lines needs a `message`."
    if rule.get("reason", _REASONS[0]) not in _REASONS:
        yield f"The `reason` of a rule must be one of {', '.join(_REASONS)}."


def _code_of(expression: str) -> str:
    return _TEXT_OR_COMMENT.sub(" ", expression)


def _unknown_selections(code: str, node: Node) -> Iterator[str]:
    if _REBINDING.search(code):
        return
    for match in _SELECTION.finditer(code):
        schema, is_resource, path = node.schema, node.is_resource, match[1]
        for name in match[2].replace("?", "").split(".")[1:]:
            if _is_open(schema) or (is_resource and name in RESOURCE_FIELDS):
                break
            path += f".{name}"
            if (inner := _property_called(name, schema)) is None:
                yield f"A rule uses `{path}`, which is no property."
                break
            schema, is_resource = inner, EMBEDDED in inner


def _is_open(schema: Schema) -> bool:
    """CEL takes any name as the key of a map, or as a field of a value without a type."""
    return "additionalProperties" in schema or INT_OR_STRING in schema or "type" not in schema


def _property_called(name: str, schema: Schema) -> Schema | None:
    properties: dict[str, Schema] = schema.get("properties", {})
    if name in properties:
        return properties[name]
    for key, inner in properties.items():
        # A reserved word such as `if` is spelt `__if__`.
        if name in (re.sub(r"__|[./-]", lambda mark: _ESCAPES[mark[0]], key), f"__{key}__"):
            return inner
    return None
