"""Words for a union's inline alternatives, which say what each is and not where it stands."""

from collections import Counter
from collections.abc import Sequence

from specfix.spec.flatten import flatten
from specfix.spec.model import Schema
from specfix.spec.spec import Spec

_MAX_PROPERTIES = 3


def holds_object(schema: Schema) -> bool:
    """Whether an inline schema, or one that is written inside it, may get a class."""
    return schema.ref is None and any(each.properties or each.all_of for each in schema.walk())


def labels_of(spec: Spec, alternatives: Sequence[Schema], must_label: bool) -> list[str]:
    """A label for each alternative that gets a class, and "" for the others.

    The only one needs none, unless `must_label`.
    """
    inline = [each for each in alternatives if holds_object(each) or each.additional is False]
    if len(inline) < 2 and not must_label:
        return [""] * len(alternatives)
    options = {each.location: _options(spec, each) for each in inline}
    uses = Counter(option for own in options.values() for option in own)
    labels = {
        location: next((word for rank, word in own if uses[rank, word] == 1), "")
        for location, own in options.items()
    }
    return [
        labels[each.location] or _last_resort(spec, each) if each.location in labels else ""
        for each in alternatives
    ]


def _options(spec: Spec, alternative: Schema) -> list[tuple[str, str]]:
    """The words that could name an alternative, the best first, each with its kind."""
    inner, container = _innermost(alternative)
    whole = flatten(spec, inner)
    whole = whole._replace(properties={k: flatten(spec, s) for k, s in whole.properties.items()})
    required = sorted(whole.required)
    keys = [*required, *sorted(whole.properties.keys() - set(required))]
    words = {
        "title": _title(alternative) or _title(inner),
        "tag": _tags(inner) + _tags(whole),
        "parent": [part.ref.rpartition("/")[2] for part in inner.all_of if part.ref],
        "container": [container] * bool(container),
        "property": [f"with_{key}" for key in keys],
        "required": [f"with_{key}" for key in required],
        "type": [f"with_{_type_word(spec, s)}_{k}" for k, s in sorted(whole.properties.items())],
        "within": [f"with_{k}_{inner}" for k in keys for inner in _keys_within(whole, k)],
    }
    return list(dict.fromkeys((kind, word) for kind in words for word in words[kind]))


def _keys_within(schema: Schema, key: str) -> list[str]:
    return (
        sorted(_innermost(schema.properties[key])[0].properties) if key in schema.properties else []
    )


def _last_resort(spec: Spec, alternative: Schema) -> str:
    """A nested union needs no word, since its own alternatives have theirs."""
    whole = flatten(spec, _innermost(alternative)[0])
    if not whole.properties:
        return "" if alternative.one_of or alternative.any_of else "empty"
    return "_".join(["with", *sorted(whole.properties)[:_MAX_PROPERTIES]])


def _innermost(schema: Schema) -> tuple[Schema, str]:
    """What a list or a map holds, and the word for that."""
    container = ""
    while not schema.properties:
        if schema.items:
            schema, container = schema.items, container or "item"
        elif isinstance(schema.additional, Schema):
            schema, container = schema.additional, container or "value"
        else:
            break
    return schema, container


def _title(schema: Schema) -> list[str]:
    title = schema.keywords.get("title")
    return [title] if isinstance(title, str) and title.strip() else []


def _tags(schema: Schema) -> list[str]:
    enums = (each.enum or () for each in schema.properties.values())
    return [enum[0] for enum in enums if len(enum) == 1 and isinstance(enum[0], str)]


def _type_word(spec: Spec, schema: Schema) -> str:
    if schema.items:
        return "_".join((*(spec.resolve(schema.items).types or ("object",)), "list"))
    return "_".join(schema.types or ("object",))
