"""Which class gets which name.

The user's setting `names` comes first, then the names in the package on disk, and then those that
follow from the spec: of named objects, of named recursive types, and of inline objects.

An inline object has no name in the spec. Its "owner" is the schema that it is nested in, and its
"path" has the steps from there. Its "identity" joins the two, as in `Pet.collar`.
"""

import re
from collections.abc import Mapping
from functools import cached_property
from types import MappingProxyType
from typing import NamedTuple

from specfix.codegen.names import (
    MAX_NAME,
    ClassNamer,
    base_name,
    is_kubernetes_schema,
    legal_class,
    pascal_case,
    possible_base_names,
)
from specfix.codegen.short_paths import PathShortener, Steps
from specfix.codegen.target import Target
from specfix.errors import Place, Problem, did_you_mean
from specfix.spec.shapes import Record

_MAX_UNSHORTENED_NAME = 80
_NAMED_SUFFIX = "Schema"
_INLINE_SUFFIX = "Inline"


class Naming(NamedTuple):
    """What decides the names of classes, besides the spec."""

    own: Mapping[str, str] = MappingProxyType({})
    """The user's names, by schema or by the name that the class would otherwise have."""
    on_disk: Mapping[str, str] = MappingProxyType({})
    """The names in the previously generated package, by schema. These win a clash."""


class SchemasToName(NamedTuple):
    """All the schemas of a spec that get a class."""

    objects: list[str]
    """The named schemas whose values can be objects."""
    recursive_types: list[str]
    """The other named schemas that hold themselves, in a list or a map."""
    inline: Mapping[str, Record]
    """The inline objects by identity, such as `Pet.collar`. See `identities`."""
    operation_words: Mapping[str, str]
    """Words to make a class name from, by an identity such as "POST /pets, request body"."""


def name_classes(
    schemas: SchemasToName, target: Target, naming: Naming, place: Place
) -> tuple[dict[str, str], list[Problem]]:
    """Returns the class names by schema, and a problem for each entry of `names` that is unfit."""
    usual_names = _Assignment(schemas, target).assign({}, naming.on_disk)
    if not naming.own:
        return usual_names, []

    own_names, problems = _check_own_names(naming.own, usual_names, place)
    # Everything is named again, since a class is named after the one that it is nested in.
    return _Assignment(schemas, target).assign(own_names, naming.on_disk), problems


def _check_own_names(
    entries: Mapping[str, str], usual_names: Mapping[str, str], place: Place
) -> tuple[dict[str, str], list[Problem]]:
    """Returns the entries of `names` that fit, by schema, and a problem for each of the others."""
    # An entry's key is a schema, or else the name that its class would usually have.
    schemas_by_key = {name: schema for schema, name in usual_names.items()}
    for schema in usual_names:
        schemas_by_key[schema] = schema

    renamed = {schemas_by_key.get(key) for key in entries}
    namer = ClassNamer(Target())
    for schema, name in usual_names.items():
        if schema not in renamed:
            namer.take(name, schema)

    own_names = {}
    problems = []
    for key, name in entries.items():
        if key not in schemas_by_key:
            message = f"`names` has {key!r}, which is no schema with a class."
            next_step = did_you_mean(key, schemas_by_key, "Check the name.")
            problems.append(Problem(place, message, next_step))
        elif name != legal_class(name) or not name.isidentifier() or not name.isascii():
            message = f"{name!r} cannot be the name of a class."
            next_step = "Begin with a capital, and use letters and digits."
            problems.append(Problem(place, message, next_step))
        elif not namer.take(name, schemas_by_key[key]):
            message = f"`names` gives {name} to {key!r}, but {namer.holder_of(name)!r} has it."
            next_step = "Choose another name, or rename that one too."
            problems.append(Problem(place, message, next_step))
        else:
            own_names[schemas_by_key[key]] = name
    return own_names, problems


class _Assignment:
    """One round of giving every class a name."""

    def __init__(self, schemas: SchemasToName, target: Target) -> None:
        self._schemas = schemas
        self._target = target
        self._namer = ClassNamer(target, _NAMED_SUFFIX)
        self._names: dict[str, str] = {}
        self._shorteners: dict[tuple[str, str], PathShortener] = {}

    def assign(self, own_names: Mapping[str, str], on_disk: Mapping[str, str]) -> dict[str, str]:
        """Returns the class names by schema."""
        objects = self._schemas.objects
        recursive_types = self._schemas.recursive_types
        inline = self._schemas.inline

        for schema, name in own_names.items():
            self._claim(schema, name)
        for schema in (*objects, *recursive_types, *inline):
            if schema in on_disk and self._may_keep(schema, on_disk[schema]):
                self._claim(schema, on_disk[schema])

        for group in (objects, recursive_types):
            self._names |= self._namer.name_schemas(set(group) - self._names.keys())

        # In a clash, the object that is nested less deeply gets the name.
        for identity in sorted(inline, key=lambda identity: (len(inline[identity].path), identity)):
            if identity not in self._names:
                self._names[identity] = self._namer.take_first(self._candidates(identity), identity)
        return self._names

    def _claim(self, schema: str, name: str) -> None:
        if schema not in self._names and self._namer.take(name, schema):
            self._names[schema] = name

    def _may_keep(self, schema: str, name: str) -> bool:
        """Whether a class may keep its name on disk: only if the rules could have produced it."""
        if self._target.is_drop_in and is_kubernetes_schema(schema):
            # Models that replace the official Kubernetes client's must have that client's names.
            return False
        if name != legal_class(name):
            return False
        if schema in self._schemas.inline:
            return self._could_name_inline(self._schemas.inline[schema], name)

        for possible in possible_base_names(schema):
            if name in (possible, possible + _NAMED_SUFFIX):
                return True
        return False

    def _could_name_inline(self, record: Record, name: str) -> bool:
        if name == self._name_from(record.owner, record.path):
            return True

        # A shortened name lacks some steps, but never the last.
        pattern = re.escape(self._owner_name(record.owner))
        for step in record.path[:-1]:
            pattern += f"(?:{re.escape(pascal_case(step))})?+"
        if record.path:
            pattern += re.escape(pascal_case(record.path[-1]))
        pattern += f"(?:{_INLINE_SUFFIX})?"
        return re.fullmatch(pattern, name) is not None

    def _candidates(self, identity: str) -> list[str]:
        """Returns the names that an inline object could have, the best first."""
        record = self._schemas.inline[identity]
        whole_name = self._name_from(record.owner, record.path)
        names = [whole_name]
        if len(whole_name) > _MAX_UNSHORTENED_NAME and len(record.path) > 1:
            names = [self._name_from(record.owner, self._short_path(record))]
            if len(whole_name) <= MAX_NAME:
                names.append(whole_name)

        # Objects with the same owner and path differ in a suffix, as in `U.a#3f9c` or `U.a#2`.
        digest_or_number = identity.removeprefix(record.name).lstrip("#")
        if digest_or_number:
            names = [names[0] + pascal_case(digest_or_number)]

        names.append(names[0] + _INLINE_SUFFIX)
        return [legal_class(name) for name in names]

    def _name_from(self, owner: str, path: Steps) -> str:
        return self._owner_name(owner) + "".join(map(pascal_case, path))

    def _owner_name(self, owner: str) -> str:
        """Returns the start of the names of all the classes that are nested in a schema."""
        if owner in self._names:
            return self._names[owner]
        if owner in self._schemas.operation_words:
            return legal_class(pascal_case(self._schemas.operation_words[owner]))
        if not owner:
            return ""
        return base_name(owner)

    def _short_path(self, record: Record) -> Steps:
        ends = (record.owner, record.path[-1])
        if ends not in self._shorteners:
            self._shorteners[ends] = PathShortener(self._paths_by_ends[ends])
        return self._shorteners[ends].shorten(record.path)

    @cached_property
    def _paths_by_ends(self) -> dict[tuple[str, str], list[Steps]]:
        """The paths of the inline objects, by their owner and their last step."""
        paths: dict[tuple[str, str], list[Steps]] = {}
        for record in self._schemas.inline.values():
            if record.path:
                paths.setdefault((record.owner, record.path[-1]), []).append(record.path)
        return paths
