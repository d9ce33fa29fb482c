"""Python names for classes, modules and attributes: legal, readable, and free of clashes."""

import keyword
import re
import unicodedata
import zlib
from collections import Counter
from collections.abc import Container, Iterable, Sequence
from functools import cache

from specfix.codegen.target import Target

MAX_NAME = 100
MAX_PARTS = 30
"""Of a dotted name. If so many do not settle a clash, a digest does."""
_PLURAL_ACRONYM = re.compile(r"(?<![A-Z])([A-Z]{2,}+)s(?![a-z])")
_WORD_START = re.compile(r"(?<=[A-Z])(?=[A-Z][a-z])|(?<=[a-z0-9])(?=[A-Z])")
_SIGNS = {"+": "plus_", "-": "minus_"}

_TAKEN_CLASSES = {"ModelError", "NULL", "None", "True", "False"}
_TAKEN_MODULES = {"from_wire", "install", "model_for", "con", "prn", "aux", "nul", *keyword.kwlist}
_TAKEN_MODULES |= {f"{device}{number}" for device in ("com", "lpt") for number in range(10)}

# Names that no attribute may have, since a model has them from specfix's runtime, from pydantic,
# from the official Kubernetes client, or from the generator of an installed SDK.
_OURS = {"self", "locals", "from_wire", "to_wire", "from_dict", "model_extra"}
_OURS |= {"from_json", "to_json", "mro"}
_PYDANTICS = {"copy", "json", "dict", "schema", "schema_json", "construct", "validate"}
_PYDANTICS |= {"parse_obj", "parse_raw", "parse_file", "from_orm", "update_forward_refs"}
_PYDANTICS |= {
    f"model_{name}"
    for name in (
        *("config", "fields", "fields_set", "computed_fields", "construct", "copy", "dump"),
        *("dump_json", "json_schema", "parametrized_name", "post_init", "rebuild", "validate"),
        *("validate_json", "validate_strings"),
    )
}
_CLIENTS = {"to_dict", "to_str", "openapi_types", "attribute_map"}
_CLIENTS |= {"discriminator", "local_vars_configuration"}
_GENERATORS = {"additional_properties", "swagger_types", "serialize_model"}
_CLIENT_KEYWORDS = {*keyword.kwlist, "exec", "print", "property"}


@cache
def snake_case(text: str, splits_plurals: bool = False) -> str:
    if not splits_plurals:
        text = _PLURAL_ACRONYM.sub(lambda match: match[1] + "S", text)
    return "_".join(_words(_WORD_START.sub("_", text).lower()))


@cache
def pascal_case(text: str) -> str:
    return "".join(_words("".join(word[0].upper() + word[1:] for word in _words(text))))


def module_name(class_name: str) -> str:
    """ASCII, so that every file system and locale can hold it."""
    name = snake_case(class_name, splits_plurals=True)
    if not name.isascii():
        stem = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().strip("_")
        name = f"{stem}_{digest(name)}"
    return f"{name}_model" if name in _TAKEN_MODULES else name


def attribute_names(keys: Iterable[str], target: Target) -> dict[str, str]:
    """Attribute names by wire name.

    Of two that clash, one gets a number, and a key that is already in snake_case keeps its name.
    """
    wanted = {key: _attribute(key, target) for key in keys}
    if len(set(wanted.values())) == len(wanted):
        return wanted
    claimed: set[str] = set()
    taken = set(wanted.values())
    last_numbers: dict[str, int] = {}
    for key in sorted(wanted, key=lambda key: (key != wanted[key], not key.isalnum(), key)):
        if wanted[key] in claimed:
            stem = wanted[key].rstrip("_")
            number = last_numbers.get(stem, 2)
            while f"{stem}_{number}" in taken:
                number += 1
            last_numbers[stem] = number
            wanted[key] = f"{stem}_{number}"
            taken.add(wanted[key])
        claimed.add(wanted[key])
    return wanted


def added_attribute(key: str, added: Iterable[str], taken: Container[str]) -> str:
    """The attribute for one of the properties that are added to an SDK's class."""
    name = attribute_names(added, Target())[key]
    while name in taken or name in _CLIENTS or name in _GENERATORS:
        name += "_"
    return name


def pydantic_field(attribute: str) -> str:
    """The field behind an attribute of client 37, which pydantic may not allow as one."""
    is_barred = attribute.startswith("_") or attribute in _PYDANTICS or attribute == "field"
    return f"var_{attribute.lstrip('_')}" if is_barred else attribute


class ClassNamer:
    """Hands out class names. No later request changes the answer to an earlier one."""

    def __init__(self, target: Target, suffix: str = "") -> None:
        """A schema whose name is taken gets `suffix`, or failing that a digest."""
        self._qualified = target.qualified_names
        self._suffix = suffix
        self._holders: dict[str, str] = {}

    def holder_of(self, name: str) -> str | None:
        """The schema that has this name, or one that differs from it only in case."""
        return self._holders.get(_clash_key(name))

    def take(self, name: str, identity: str) -> bool:
        """Give a name to a schema, unless another has it."""
        return self._holders.setdefault(_clash_key(name), identity) == identity

    def take_first(self, names: Sequence[str], identity: str) -> str:
        """Give a schema the first of these names that is free, or else one with a digest."""
        name, salt = next((each for each in names if self.take(each, identity)), None), identity
        while name is None or not self.take(name, identity):
            # A digest, unlike a counter, stays the same when a third schema joins the clash.
            name, salt = names[0] + digest(salt).capitalize(), salt + "'"
        return name

    def name_schemas(self, schemas: Iterable[str]) -> dict[str, str]:
        """Class names by schema: its last two dotted parts, or more where names clash."""
        schemas = set(schemas)
        # Kubernetes' own come first: no CRD or vendor's schema takes an official name from them.
        official = {each for each in schemas if each.startswith("io.k8s.")}
        return self._name_together(official) | self._name_together(schemas - official)

    def _name_together(self, schemas: set[str]) -> dict[str, str]:
        parts = dict.fromkeys(sorted(schemas), 2)
        names = {schema: base_name(schema) for schema in parts}
        while True:
            uses = Counter(map(_clash_key, names.values()))
            clashing = [
                schema
                for schema, name in names.items()
                if parts[schema] <= min(schema.count("."), MAX_PARTS)
                and (uses[_clash_key(name)] > 1 or self._is_barred(schema, name))
            ]
            if not clashing:
                break
            for schema in clashing:
                parts[schema] += 1
                names[schema] = base_name(schema, parts[schema])
        exact_first = sorted(names, key=lambda schema: schema != names[schema])
        plain = {each: names[each] for each in exact_first if self.take(names[each], each)}
        return plain | {
            each: self.take_first([names[each], names[each] + self._suffix], each)
            for each in exact_first
            if each not in plain
        }

    def _is_barred(self, schema: str, name: str) -> bool:
        is_qualified = name in self._qualified and schema.startswith("io.k8s.")
        return is_qualified or self.holder_of(name) not in (None, schema)


def base_name(schema: str, parts: int = 2) -> str:
    """A class name from the last dotted parts of a schema's name: `V1Job` for `batch.v1.Job`."""
    return legal_class("".join(map(pascal_case, schema.split(".")[-parts:])))


def legal_class(name: str) -> str:
    """The name, changed as far as Python, file systems and the package's own names demand."""
    if len(name) > MAX_NAME:
        name = name[: MAX_NAME - 4] + digest(name)
    if not name[:1].isupper() or not name[0].isidentifier():
        return f"Model{name}"
    return f"{name}Model" if name in _TAKEN_CLASSES else name


@cache
def _clash_key(class_name: str) -> str:
    return module_name(class_name).replace("_", "")


@cache
def _attribute(key: str, target: Target) -> str:
    family = target.family
    name = snake_case(
        _SIGNS.get(key[:1], key[:1]) + key[1:], bool(family and family.splits_plurals)
    )
    if not name[:1].isidentifier():
        return f"field_{name}"
    if family is None:
        return f"{name}_" if keyword.iskeyword(name) or name in _OURS | _PYDANTICS else name
    if name in _CLIENT_KEYWORDS:
        return f"_{name}"
    if family.style == "pydantic" and name.startswith("model_") and name in _PYDANTICS:
        return f"{name}_"
    return f"{name}_" if name in _OURS | _CLIENTS or name.startswith("var_") else name


def _words(text: str) -> list[str]:
    if text.isascii():
        return re.findall(r"[A-Za-z0-9]+", text)
    # Python normalises identifiers, so two spellings could otherwise be one name.
    text = unicodedata.normalize("NFKC", text)
    legal = (char if f"a{char}".isidentifier() and char.isprintable() else "_" for char in text)
    return [word for word in "".join(legal).split("_") if word]


def digest(text: str) -> str:
    """Four hex digits that stand for a text."""
    return f"{zlib.crc32(text.encode('utf-8', 'replace')):08x}"[:4]
