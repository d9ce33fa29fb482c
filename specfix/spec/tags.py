"""The tags that a model fills in by itself, such as `kind="cat"` for the class `Cat`.

A tag is a property whose value tells a server which record (object schema) of a union it has been
sent. A record's rivals are the other members of its unions. A "text" is a tag's value as a
discriminator's mapping spells it, such as "true" for True. A `Member` is a property of a record.
"""

from specfix.document import Json, type_name
from specfix.spec.discriminators import tag_text
from specfix.spec.shapes import Member, Record, Scalar, members_of
from specfix.spec.unions import spellings


def own_tags(record: Record) -> dict[str, Json]:
    """Return the tags of a record whose value is beyond doubt, such as {"kind": "cat"}."""
    mapped = _mapped_texts(record)
    is_in_a_union = any(base.unions for base in (record, *record.parents))
    if not mapped and not is_in_a_union:
        return {}

    tags = {}
    for key, member in record.members.items():
        if not _can_be_filled_in(member):
            continue
        for value in _possible_tags(record, key, mapped.get(key, set())):
            if _is_valid(value, member):
                tags[key] = value
                break
    return tags


def _possible_tags(record: Record, key: str, texts: set[str]) -> tuple[Json, ...]:
    """Return the spellings of the one value that chooses a record, if there is just one."""
    if len(texts) == 1:
        (text,) = texts
        return spellings(text)
    allowed = record.enum_of(key)
    if len(allowed) == 1 and _tells_apart(record, key):
        return allowed
    return ()


def _mapped_texts(record: Record) -> dict[str, set[str]]:
    """Return, by property, the values with which discriminators choose the record."""
    mapped = {key: set(texts) for key, texts in record.chosen_by.items()}
    for parent in record.parents:
        key = parent.discriminator
        texts = {text for text, variant in parent.variants.items() if variant is record}
        if key not in record.members or not texts:
            continue
        # Without a mapping or an enum, the tag is only OpenAPI's default: the schema's name.
        is_only_its_name = texts == {record.owner} and not record.enum_of(key)
        if is_only_its_name and not _trusts_names(parent, record.members[key]):
            continue
        mapped.setdefault(key, set()).update(texts)
    return mapped


def _trusts_names(parent: Record, tag: Member) -> bool:
    """Whether to send a schema's name as its tag.

    That is OpenAPI's default, but servers often want another value. So the name is sent only if the
    tag is required, and every variant of the parent is chosen by its own name.
    """
    return tag.required and all(text == variant.owner for text, variant in parent.variants.items())


def _can_be_filled_in(member: Member) -> bool:
    if "request" not in member.directions:
        return False
    # For a required, nullable property, the program must choose between the value and null.
    return not (member.required and member.nullable)


def _tells_apart(record: Record, key: str) -> bool:
    """Whether a property with one allowed value sets the record apart in some union.

    If not, it is a setting, such as `force: true`, which only the program may turn on.
    """
    for base in (record, *record.parents):
        for union in base.unions:
            for rival in union:
                if rival is not base and _is_needed_against(rival, record, key):
                    return True
    return False


def _is_needed_against(rival: Record, record: Record, key: str) -> bool:
    """Whether a server needs the property's one value to tell the record from a rival."""
    (value,) = record.enum_of(key)
    if value in rival.enum_of(key):
        return False

    other_keys = record.members.keys() - {key}
    other_tags = [other_key for other_key in other_keys if _differ_in(other_key, record, rival)]
    if rival.enum_of(key):
        # The rival has other values. An optional tag is needless beside a required one.
        has_required_tag = any(record.members[tag].required for tag in other_tags)
        return record.members[key].required or not has_required_tag
    if other_tags:
        # Another property already tells the two apart.
        return False

    # No enum tells the two apart, so the value is sent if the record could pass for the rival
    # without it, or if it is the default anyway.
    is_default = record.members[key].schema.default == value
    looks_like_rival = other_keys <= rival.members.keys()
    return key in rival.members or is_default or looks_like_rival


def _differ_in(key: str, record: Record, rival: Record) -> bool:
    """Whether no value of a property fits both records."""
    own_texts = _texts_allowed(record, key)
    rival_texts = _texts_allowed(rival, key)
    return bool(own_texts and rival_texts and own_texts.isdisjoint(rival_texts))


def _texts_allowed(record: Record, key: str) -> set[str]:
    return record.chosen_by.get(key) or set(map(tag_text, record.enum_of(key)))


def _is_valid(value: Json, member: Member) -> bool:
    """Whether a property's annotation would allow a value as its default."""
    if isinstance(value, float):
        return False
    for shape in members_of(member.shape):
        if isinstance(shape, Scalar) and not shape.format and type_name(value) == shape.type:
            return shape.enum is None or value in shape.enum
    return False
