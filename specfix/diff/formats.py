"""Which way a change of `format` goes."""

_TIMES = ("date", "date-time")
_LADDERS = (
    ("int8", "int16", "int32", "int64"),
    ("uint8", "uint16", "uint32", "uint64"),
    ("float", "double"),
)
# Servers check these. Any other format is taken for a note.
_CHECKED = frozenset(
    {"int8", "int16", "int32", "uint8", "uint16", "uint32", "uint64", "float", "byte", "binary"}
    | {"uuid", "email", "idn-email", "hostname", "idn-hostname", "ipv4", "ipv6", "time", "duration"}
    | {"uri", "uri-reference", "uri-template", "iri", "iri-reference", "json-pointer", "regex"}
)


def format_case(old: str | None, new: str | None) -> str:
    """The case of a `format-changed`."""
    if any((each or "").startswith(_TIMES) for each in (old, new)):
        return "date or time"
    for ladder in _LADDERS:
        if old in ladder and new in ladder:
            return "wider" if ladder.index(new) > ladder.index(old) else "narrower"
    if old in _CHECKED:
        return "another" if new in _CHECKED else "wider"
    return "narrower" if new in _CHECKED else ""
