"""Finds changes to the validity of null that the generated models do not show.

Models accept null wherever the spec's author seems to have meant to allow it. `check --strict`
follows the dialect exactly, so it refuses null for `nullable: true` in OpenAPI 3.1, for example.
"""

from specfix.diff.change import Change, Site, Subject
from specfix.diff.proofs.value_sets import ValueSet
from specfix.spec.keywords import has_null_flag
from specfix.spec.patterns import TooIntricate
from specfix.spec.sections import NULL_KEYS


def hidden_null_change(old: ValueSet, new: ValueSet, subject: Subject, site: Site) -> Change | None:
    """The change, with its reason, if null is valid on only one side."""
    try:
        was_allowed = not old.lacks("null")
        is_allowed = not new.lacks("null")
    except (TooIntricate, RecursionError):
        return None

    site = site._replace(keys=NULL_KEYS)
    if was_allowed and not is_allowed:
        detail = f"Null is no longer allowed, since {_why_null_is_refused(new)}."
        return Change("nullable-removed", subject, site, detail)
    if is_allowed and not was_allowed:
        detail = f"Null is now allowed. It was not, since {_why_null_is_refused(old)}."
        return Change("nullable-added", subject, site, detail)
    return None


def _why_null_is_refused(values: ValueSet) -> str:
    schemas = list(values.parts)
    for union in values.unions:
        schemas += union.members

    for schema in schemas:
        has_flag = isinstance(schema.raw, dict) and has_null_flag(schema.raw)
        is_flag_ignored = has_flag and not schema.is_nullable
        if not is_flag_ignored:
            continue
        dialect = schema.spec.dialect
        if dialect.null_flag is None:
            return f"OpenAPI {dialect.name} ignores `nullable`"
        if schema.reference is not None:
            return "`nullable` means nothing beside a `$ref`"
        return "the `enum` does not list it"
    return "one keyword offers it and another refuses it"
