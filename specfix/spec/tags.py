"""The tags that a model fills in, so that a server can tell which record it is."""

from specfix.document import Json, type_name
from specfix.spec.discriminators import tag_text
from specfix.spec.shapes import Member, Record, Scalar, members_of
from specfix.spec.unions import spellings


def own_tags(record: Record) -> dict[str, Json]:
    """The value of each tag that only one value can choose this record by."""
    mapped = _mapped_texts(record)
    tags: dict[str, Json] = {}
    if not mapped and not any(base.unions for base in (record, *record.parents)):
        return tags
    for key, member in record.members.items():
        if not _can_be_filled_in(member):
            continue
        allowed = record.enum_of(key)
        if len(mapped.get(key, ())) == 1:
            for value in spellings(*mapped[key]):
                if _is_valid(value, member):
                    tags.setdefault(key, value)
        elif len(allowed) == 1 and _is_valid(allowed[0], member) and _tells_apart(record, key):
            tags[key] = allowed[0]
    return tags


def _mapped_texts(record: Record) -> dict[str, set[str]]:
    """By property, the values with which discriminators choose the record."""
    mapped = {key: set(texts) for key, texts in record.chosen_by.items()}
    for parent in record.parents:
        key = parent.discriminator
        texts = {text for text, variant in parent.variants.items() if variant is record}
        if key not in record.members or not texts:
            continue
        if texts == {record.owner} and not record.enum_of(key):
            # The schema's name is the standard's guess, and servers often want another value.
            all_by_name = all(text == variant.owner for text, variant in parent.variants.items())
            if not all_by_name or not record.members[key].required:
                continue
        mapped.setdefault(key, set()).update(texts)
    return mapped


def _can_be_filled_in(member: Member) -> bool:
    if "request" not in member.directions:
        return False
    # There the program must choose between the value and a null.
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
    (value,) = record.enum_of(key)
    if value in rival.enum_of(key):
        return False
    other_keys = record.members.keys() - {key}
    other_tags = [other for other in other_keys if _differ_in(other, record, rival)]
    if rival.enum_of(key):
        is_told_already = any(record.members[other].required for other in other_tags)
        return record.members[key].required or not is_told_already
    if other_tags:
        return False
    is_default = record.members[key].schema.default == value
    return key in rival.members or is_default or other_keys <= rival.members.keys()


def _differ_in(key: str, record: Record, rival: Record) -> bool:
    """Whether no value of a property fits both records."""
    own = record.chosen_by.get(key) or set(map(tag_text, record.enum_of(key)))
    theirs = rival.chosen_by.get(key) or set(map(tag_text, rival.enum_of(key)))
    return bool(own and theirs and own.isdisjoint(theirs))


def _is_valid(value: Json, member: Member) -> bool:
    if isinstance(value, float):
        return False
    for shape in members_of(member.shape):
        if isinstance(shape, Scalar) and not shape.format and type_name(value) == shape.type:
            return shape.enum is None or value in shape.enum
    return False
