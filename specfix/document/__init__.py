"""JSON and YAML in and out, with pointers and positions."""

from specfix.document.load import Document, parse
from specfix.document.values import (
    ABSENT,
    Json,
    Location,
    Stream,
    canonical,
    from_pointer,
    jsonpath_literal,
    list_at,
    mapping_at,
    same,
    show,
    text_at,
    to_jsonpath,
    to_pointer,
    type_name,
    value_at,
)
from specfix.document.write import Syntax, dump, syntax_for

__all__ = [
    "ABSENT",
    "Document",
    "Json",
    "Location",
    "Stream",
    "Syntax",
    "canonical",
    "dump",
    "from_pointer",
    "jsonpath_literal",
    "list_at",
    "mapping_at",
    "parse",
    "same",
    "show",
    "syntax_for",
    "text_at",
    "to_jsonpath",
    "to_pointer",
    "type_name",
    "value_at",
]
