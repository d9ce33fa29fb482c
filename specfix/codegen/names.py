"""Python names for classes, modules and attributes: legal, readable, and free of clashes.

A "drop-in" is a package whose models replace those of the official Kubernetes client, and so must
have its names. A `Family` is a range of that client's versions.
"""

import keyword
import re
import unicodedata
import zlib
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Sequence
from functools import cache

from specfix.codegen.target import Family, Target

MAX_NAME = 100
_MAX_PARTS = 30
"""The most parts of a dotted schema name in a class name. A remaining clash gets a digest."""

_USUAL_PARTS = 2
"""A class is named after this many of the last dotted parts, unless that name clashes."""
_DIGEST_LENGTH = 4

_PLURAL_ACRONYM = re.compile(r"(?<![A-Z])([A-Z]{2,}+)s(?![a-z])")
"""Such as `IPs` in `clusterIPs`."""
_WORD_START = re.compile(
    r"""
    (?<=[A-Z])(?=[A-Z][a-z])  # after an acronym: HTTP|Server
    | (?<=[a-z0-9])(?=[A-Z])  # after a small letter or a digit: pod|Name
    """,
    re.VERBOSE,
)
_ASCII_WORD = re.compile(r"[A-Za-z0-9]+")
_WINDOWS_DEVICE = re.compile(r"con|prn|aux|nul|com[0-9]|lpt[0-9]")

_RESERVED_CLASSES = {"ModelError", "NULL", "None", "True", "False"}
_RESERVED_MODULES = {"from_wire", "install", "model_for", *keyword.kwlist}

# No attribute may have a name that its class has already, from one of these places.
_RUNTIME_ATTRIBUTES = {
    "from_dict",
    "from_json",
    "from_wire",
    "locals",
    "model_extra",
    "mro",
    "self",
    "to_json",
    "to_wire",
}
_PYDANTIC_ATTRIBUTES = {
    "construct",
    "copy",
    "dict",
    "from_orm",
    "json",
    "model_computed_fields",
    "model_config",
    "model_construct",
    "model_copy",
    "model_dump",
    "model_dump_json",
    "model_fields",
    "model_fields_set",
    "model_json_schema",
    "model_parametrized_name",
    "model_post_init",
    "model_rebuild",
    "model_validate",
    "model_validate_json",
    "model_validate_strings",
    "parse_file",
    "parse_obj",
    "parse_raw",
    "schema",
    "schema_json",
    "update_forward_refs",
    "validate",
}
_OFFICIAL_CLIENT_ATTRIBUTES = {
    "attribute_map",
    "discriminator",
    "local_vars_configuration",
    "openapi_types",
    "to_dict",
    "to_str",
}
_SDK_ATTRIBUTES = {"additional_properties", "serialize_model", "swagger_types"}

_OFFICIAL_CLIENT_KEYWORDS = {*keyword.kwlist, "exec", "print", "property"}
"""The official Kubernetes client puts an underscore before these, as in `_from`."""


@cache
def snake_case(text: str, splits_plurals: bool = False) -> str:
    """Turns `clusterIPs` into `cluster_ips`, or with `splits_plurals` into `cluster_i_ps`."""
    if not splits_plurals:
        text = _PLURAL_ACRONYM.sub(r"\1S", text)
    return "_".join(_words(_WORD_START.sub("_", text).lower()))


@cache
def pascal_case(text: str) -> str:
    """Turns `nullable-simple-user` into `NullableSimpleUser`."""
    capitalized = "".join(word[0].upper() + word[1:] for word in _words(text))
    # A capital can be several characters, which need normalising in turn.
    return "".join(_words(capitalized))


def _words(text: str) -> list[str]:
    """Returns the runs of characters that an identifier can hold, without underscores."""
    if text.isascii():
        return _ASCII_WORD.findall(text)

    characters = []
    # Python normalises identifiers, so two spellings could otherwise be one name.
    for character in unicodedata.normalize("NFKC", text):
        may_continue_identifier = f"a{character}".isidentifier()
        if character != "_" and may_continue_identifier and character.isprintable():
            characters.append(character)
        else:
            characters.append(" ")
    return "".join(characters).split()


def digest(text: str) -> str:
    """Returns four hex digits that stand for a text."""
    checksum = zlib.crc32(text.encode("utf-8", "replace"))
    return f"{checksum:08x}"[:_DIGEST_LENGTH]


def module_name(class_name: str) -> str:
    """Returns the module of a class. It is ASCII, which every file system and locale can hold."""
    name = snake_case(class_name, splits_plurals=True)
    if not name.isascii():
        stem = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().strip("_")
        return f"{stem}_{digest(name)}"
    if name in _RESERVED_MODULES or _WINDOWS_DEVICE.fullmatch(name):
        return f"{name}_model"
    return name


def attribute_names(keys: Iterable[str], target: Target) -> dict[str, str]:
    """Returns the attribute names of one class, by wire name.

    Of two that clash, one gets a number, and a key that is already in snake_case keeps its name.
    """
    names = {key: _attribute_name(key, target) for key in keys}
    taken = set(names.values())
    if len(taken) == len(names):
        return names

    def claim_order(key: str) -> tuple[bool, bool, str]:
        is_renamed = key != names[key]
        has_punctuation = not key.isalnum()
        return is_renamed, has_punctuation, key

    claimed = set()
    last_numbers: dict[str, int] = {}
    for key in sorted(names, key=claim_order):
        if names[key] in claimed:
            stem = names[key].rstrip("_")
            number = last_numbers.get(stem, 2)
            while f"{stem}_{number}" in taken:
                number += 1
            last_numbers[stem] = number
            names[key] = f"{stem}_{number}"
            taken.add(names[key])
        claimed.add(names[key])
    return names


@cache
def _attribute_name(key: str, target: Target) -> str:
    # GitHub's reactions have the properties `+1` and `-1`.
    if key.startswith("+"):
        key = f"plus_{key[1:]}"
    elif key.startswith("-"):
        key = f"minus_{key[1:]}"

    family = target.family
    splits_plurals = family is not None and family.splits_plurals
    name = snake_case(key, splits_plurals)
    if not name[:1].isidentifier():
        # The name is empty, or starts with a digit.
        return f"field_{name}"
    if family:
        return _drop_in_attribute_name(name, family)
    if keyword.iskeyword(name) or name in _RUNTIME_ATTRIBUTES or name in _PYDANTIC_ATTRIBUTES:
        return f"{name}_"
    return name


def _drop_in_attribute_name(name: str, family: Family) -> str:
    """Returns the official client's name for an attribute, with `_` added if that is reserved."""
    if name in _OFFICIAL_CLIENT_KEYWORDS:
        return f"_{name}"
    # Of pydantic's names, only those with `model_` need a suffix. An attribute such as `schema`
    # keeps its name, since `pydantic_field` gives the field behind it another.
    if family.style == "pydantic" and name.startswith("model_") and name in _PYDANTIC_ATTRIBUTES:
        return f"{name}_"
    if name in _RUNTIME_ATTRIBUTES or name in _OFFICIAL_CLIENT_ATTRIBUTES:
        return f"{name}_"
    if name.startswith("var_"):
        # It could otherwise be the `pydantic_field` of another attribute.
        return f"{name}_"
    return name


def added_attribute(key: str, added: Iterable[str], taken: Container[str]) -> str:
    """Returns the attribute for `key`, one of the properties that are added to an SDK's class."""
    name = attribute_names(added, Target())[key]
    while name in taken or name in _OFFICIAL_CLIENT_ATTRIBUTES or name in _SDK_ATTRIBUTES:
        name += "_"
    return name


def pydantic_field(attribute: str) -> str:
    """Returns the pydantic field behind a drop-in's attribute: `var_from` for `_from`."""
    if attribute.startswith("_") or attribute in _PYDANTIC_ATTRIBUTES or attribute == "field":
        return f"var_{attribute.lstrip('_')}"
    return attribute


def base_name(schema: str, parts: int = _USUAL_PARTS) -> str:
    """Returns a class name from the last dotted parts of a schema: `V1Job` for `batch.v1.Job`."""
    last_parts = schema.split(".")[-parts:]
    return legal_class("".join(map(pascal_case, last_parts)))


def possible_base_names(schema: str) -> Iterator[str]:
    """Yields each `base_name` that a schema may get if its name clashes, the shortest first."""
    most_parts = _USUAL_PARTS + min(schema.count("."), _MAX_PARTS)
    for parts in range(_USUAL_PARTS, most_parts + 1):
        yield base_name(schema, parts)


def legal_class(name: str) -> str:
    """Returns the name, changed as far as Python, file systems and the package's names demand."""
    if len(name) > MAX_NAME:
        name = name[: MAX_NAME - _DIGEST_LENGTH] + digest(name)
    if not name[:1].isupper() or not name[0].isidentifier():
        return f"Model{name}"
    if name in _RESERVED_CLASSES:
        return f"{name}Model"
    return name


class ClassNamer:
    """Hands out class names. No later request changes the answer to an earlier one."""

    def __init__(self, target: Target, suffix: str = "") -> None:
        """A schema whose name is taken gets `suffix`, or failing that a digest."""
        self._qualified_names = target.qualified_names
        self._suffix = suffix
        self._holders: dict[str, str] = {}
        """The schema that has each name, by the name's `_clash_key`."""

    def holder_of(self, name: str) -> str | None:
        """Returns the schema that has this name, or one that differs from it only in case."""
        return self._holders.get(_clash_key(name))

    def take(self, name: str, schema: str) -> bool:
        """Gives a name to a schema. Returns False if another schema has it."""
        return self._holders.setdefault(_clash_key(name), schema) == schema

    def take_first(self, names: Sequence[str], schema: str) -> str:
        """Gives a schema the first of these names that is free, or else one with a digest."""
        for name in names:
            if self.take(name, schema):
                return name

        # A digest, unlike a counter, stays the same when a third schema joins the clash.
        digested = schema
        while True:
            name = names[0] + digest(digested).capitalize()
            if self.take(name, schema):
                return name
            # Even the digest is taken, so the text is changed to get another.
            digested += "'"

    def name_schemas(self, schemas: Iterable[str]) -> dict[str, str]:
        """Returns class names by schema: its last two dotted parts, or more where names clash."""
        schemas = set(schemas)
        # Kubernetes' own come first: no CRD or vendor's schema takes an official name from them.
        official = set(filter(is_kubernetes_schema, schemas))
        return self._name_together(official) | self._name_together(schemas - official)

    def _name_together(self, schemas: set[str]) -> dict[str, str]:
        wanted = self._distinct_base_names(schemas)
        names = {}
        refused = []
        # Of `Pet` and `pet`, the one that is spelt like its class gets the name.
        for schema in sorted(wanted, key=lambda schema: schema != wanted[schema]):
            if self.take(wanted[schema], schema):
                names[schema] = wanted[schema]
            else:
                refused.append(schema)

        for schema in refused:
            candidates = [wanted[schema], wanted[schema] + self._suffix]
            names[schema] = self.take_first(candidates, schema)
        return names

    def _distinct_base_names(self, schemas: set[str]) -> dict[str, str]:
        """Returns a name for each schema. Clashing names take more dotted parts while they can."""
        part_counts = dict.fromkeys(sorted(schemas), _USUAL_PARTS)
        names = {schema: base_name(schema) for schema in part_counts}
        while True:
            uses = Counter(map(_clash_key, names.values()))
            clashing = []
            for schema, name in names.items():
                has_more_parts = part_counts[schema] <= min(schema.count("."), _MAX_PARTS)
                if not has_more_parts:
                    continue
                if uses[_clash_key(name)] > 1 or self._is_barred(schema, name):
                    clashing.append(schema)
            if not clashing:
                return names

            for schema in clashing:
                part_counts[schema] += 1
                names[schema] = base_name(schema, part_counts[schema])

    def _is_barred(self, schema: str, name: str) -> bool:
        """Whether another schema has the name, or the official client adds the API group to it."""
        if name in self._qualified_names and is_kubernetes_schema(schema):
            return True
        return self.holder_of(name) not in (None, schema)


def is_kubernetes_schema(schema: str) -> bool:
    """Whether a schema is one of Kubernetes' own, for which the official client has a class."""
    return schema.startswith("io.k8s.")


@cache
def _clash_key(class_name: str) -> str:
    """Returns a key that is equal for classes whose modules differ at most in underscores."""
    return module_name(class_name).replace("_", "")
