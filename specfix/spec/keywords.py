"""What the keywords of one raw schema mean, in the words of JSON Schema 2020-12."""

from specfix.document import Json, list_at
from specfix.spec.dialects import Dialect

INT_OR_STRING = "int-or-string"
"""Kubernetes' format for a value that may be an integer or a string."""

NULL_FLAGS = ("x-nullable", "nullable")

_EXCLUSIVE_BOUNDS = {"exclusiveMinimum": "minimum", "exclusiveMaximum": "maximum"}


def standard_keywords(raw: dict[str, Json], dialect: Dialect) -> dict[str, Json]:
    """Return the keywords that apply in a dialect, spelt as in JSON Schema 2020-12.

    Flags such as `nullable` are not translated. `null_flag_of` reads those.
    """
    if dialect.reference_hides_siblings and "$ref" in raw:
        return {"$ref": raw["$ref"]}
    return respell(raw)


def respell(raw: dict[str, Json]) -> dict[str, Json]:
    """Translate older spellings of types and bounds. Returns `raw` itself if it has none."""
    keywords = raw
    written_type = raw.get("type")
    if written_type == "file":
        keywords = {**keywords, "type": "string", "format": "binary"}
    elif type(written_type) is list and None in written_type:
        # YAML reads an unquoted null as None.
        keywords = {**keywords, "type": [name or "null" for name in written_type]}

    if raw.get("x-kubernetes-int-or-string") is True or raw.get("format") == INT_OR_STRING:
        types = ["integer", "string"]
        if "null" in list_at(keywords, "type"):
            types.append("null")
        keywords = {**keywords, "type": types, "format": INT_OR_STRING}
        keywords.pop("x-kubernetes-int-or-string", None)

    # Before OpenAPI 3.1, `exclusiveMinimum` is only a flag on `minimum`.
    for exclusive, inclusive in _EXCLUSIVE_BOUNDS.items():
        if type(raw.get(exclusive)) is bool:
            keywords = dict(keywords)
            is_exclusive = keywords.pop(exclusive)
            if is_exclusive and inclusive in keywords:
                keywords[exclusive] = keywords.pop(inclusive)
    return keywords


def null_flag_of(raw: dict[str, Json], dialect: Dialect) -> str | None:
    """The flag with which a schema allows null, if its dialect heeds that flag there."""
    if raw.get("x-nullable") is True:
        # No standard defines this extension, and its users also put it beside a `$ref`.
        return "x-nullable"
    if raw.get("nullable") is True and dialect.null_flag and "$ref" not in raw:
        return "nullable"
    return None


def has_null_flag(raw: dict[str, Json]) -> bool:
    """Whether a schema's author meant to allow null, even if the dialect ignores the flag."""
    return any(raw.get(flag) is True for flag in NULL_FLAGS)
