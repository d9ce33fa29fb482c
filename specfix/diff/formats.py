"""Whether a change of `format` allows more values or fewer."""

# Each ladder goes from the narrowest format to the widest.
_LADDERS = (
    ("int8", "int16", "int32", "int64"),
    ("uint8", "uint16", "uint32", "uint64"),
    ("float", "double"),
)
# Servers check these. Any other format is treated as documentation.
_CHECKED = frozenset(
    {"int8", "int16", "int32", "uint8", "uint16", "uint32", "uint64", "float", "byte", "binary"}
    | {"uuid", "email", "idn-email", "hostname", "idn-hostname", "ipv4", "ipv6", "time", "duration"}
    | {"uri", "uri-reference", "uri-template", "iri", "iri-reference", "json-pointer", "regex"}
)


def format_case(old: str | None, new: str | None) -> str:
    """The `Change.case` for a change from one format to another, such as "wider".

    It is "another" between two unrelated formats that servers check, and empty if they check
    neither. None stands for a schema without a `format`.
    """
    if _is_a_date(old) or _is_a_date(new):
        return "date or time"
    for ladder in _LADDERS:
        if old in ladder and new in ladder:
            return "wider" if ladder.index(new) > ladder.index(old) else "narrower"
    if old in _CHECKED and new in _CHECKED:
        return "another"
    if old in _CHECKED:
        return "wider"
    if new in _CHECKED:
        return "narrower"
    return ""


def _is_a_date(name: str | None) -> bool:
    """Whether a format is `date` or `date-time`, which models do not represent as `str`."""
    return name is not None and name.startswith("date")
