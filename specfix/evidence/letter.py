"""A value against the letter of its schema, as jsonschema-rs reads that."""

import json
import re
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

import jsonschema_rs

from specfix.document import Json, Location, value_at
from specfix.document.limits import MAX_BACKTRACKING
from specfix.evidence.json_schema import Definitions, Union
from specfix.spec.model import Direction
from specfix.spec.shaper import Shaper

_INTO_A_VALUE = ("properties", "patternProperties", "additionalProperties", "items", "prefixItems")
_KEYED = ("required", "additionalProperties", "unevaluatedProperties")


class Violation(NamedTuple):
    """One keyword that a value does not meet."""

    keyword: str
    location: Location
    """Of the value. For `required` and `additionalProperties`, with the key at fault."""
    value: Json
    site: Location
    """The schema that is written for this value, such as a property's."""
    origin: Location
    """The schema that has the keyword, to which `site` may only refer."""


class Letter:
    """Judges the values of one spec in one direction."""

    def __init__(self, shaper: Shaper, direction: Direction | None) -> None:
        self.definitions = Definitions(shaper, direction)
        self._validator = cache(self._compiled)
        self._tried: dict[tuple[int, int], list[Violation]] = {}

    def violations(self, value: Json, schema: Location) -> list[Violation]:
        """Every way in which a value fails. Raises ValueError if it cannot be judged."""
        number = self.definitions.number_of(schema)
        try:
            return self._of(value, number)
        except ValueError:
            # jsonschema-rs takes no subclass of a number, such as SpeltFloat.
            return self._of(json.loads(json.dumps(value)), number)
        finally:
            self._tried.clear()

    def _compiled(self, number: int) -> Any:
        return jsonschema_rs.Draft202012Validator(
            self.definitions.document(number),
            validate_formats=True,
            formats={"byte": _is_base64},
            mask="",
            pattern_options=jsonschema_rs.FancyRegexOptions(backtrack_limit=MAX_BACKTRACKING),
        )

    def _of(self, value: Json, number: int) -> list[Violation]:
        attempt = number, id(value)
        if attempt not in self._tried:
            # A union that leads back to itself for the same value adds nothing.
            self._tried[attempt] = []
            errors = self._validator(number).iter_errors(value)
            found = (each for error in errors for each in self._read(error, value, number))
            distinct = {(v.keyword, v.location, v.site, v.origin): v for v in found}
            self._tried[attempt] = list(distinct.values())
        return self._tried[attempt]

    def _read(self, error: Any, whole: Json, root: int) -> Iterator[Violation]:
        site, last = self._follow(error.evaluation_path, root)
        location = _location_in(whole, error.instance_path)
        value, origin = value_at(whole, location), self.definitions.locations[last]
        keyword, facts = error.kind.name, error.kind.as_dict()
        if union := self.definitions.unions.get(last):
            for each in self._of_union(value, union):
                # The last step of a keyed violation is the key at fault, and no step into a value.
                is_deeper = len(each.location) > (1 if each.keyword in _KEYED else 0)
                inner_site = each.site if is_deeper else site
                yield each._replace(location=(*location, *each.location), site=inner_site)
        elif keyword == "required":
            yield Violation(keyword, (*location, facts["property"]), None, site, origin)
        elif keyword in ("additionalProperties", "unevaluatedProperties"):
            for key in facts["unexpected"]:
                yield Violation(keyword, (*location, key), value[key], site, origin)
        else:
            keyword = str(error.evaluation_path[-1]) if keyword == "falseSchema" else keyword
            yield Violation(
                "not" if keyword in ("$ref", *_KEYED) else keyword, location, value, site, origin
            )

    def _follow(self, path: list[str | int], root: int) -> tuple[Location, int]:
        """The schema that is written for the value at fault, and the definition that refuses it."""
        definitions, number = self.definitions, root
        node, site, is_new_value = definitions.schemas[root], definitions.locations[root], False
        steps = iter(path[1:])
        for step in steps:
            if step == "$ref" and isinstance(node, dict) and "$ref" in node:
                number = int(node["$ref"].rpartition("/")[2])
                node = definitions.schemas[number]
                site, is_new_value = definitions.locations[number] if is_new_value else site, False
                continue
            is_new_value = step in _INTO_A_VALUE
            node = value_at(node, (step,))
            if step in ("properties", "patternProperties", "prefixItems", "dependentSchemas"):
                node = value_at(node, (str(next(steps, "")),))
        return site, number

    def _of_union(self, value: Json, union: Union) -> list[Violation]:
        allowed = union.tags.members_for(value) if union.tags else range(len(union.members))
        if not allowed:
            return [Violation("anyOf", (), value, union.location, union.location)]
        attempts = [self._of(value, union.members[index]) for index in allowed]
        fitting = attempts.count([])
        if fitting > 1 and union.is_exclusive:
            return [Violation("oneOf", (), value, union.location, union.location)]
        if fitting:
            return []
        likely = [each for each in attempts if not any(v[:2] == ("type", ()) for v in each)]
        if not likely:
            return [Violation("type", (), value, union.location, union.location)]
        best = min(likely, key=lambda each: (sum(map(_is_about_a_tag, each)), len(each)))
        if len(likely) > 1 and any(_is_about_a_tag(v) and v.location for v in best):
            # To give the nearest member this tag would make it stand for two things.
            return [Violation("anyOf", (), value, union.location, union.location)]
        return best


def _is_base64(text: str) -> bool:
    """In either alphabet, and with or without padding, as decoders take it."""
    found = re.fullmatch(r"([A-Za-z0-9+/_-]*)={0,2}", re.sub(r"[\r\n]", "", text))
    return bool(found and len(found[1]) % 4 != 1)


def _is_about_a_tag(violation: Violation) -> bool:
    return violation.keyword in ("enum", "const") and len(violation.location) <= 1


def _location_in(value: Json, path: list[str | int]) -> Location:
    """The validator gives a key that looks like a number as one."""
    location: list[str | int] = []
    for step in path:
        location.append(str(step) if isinstance(value, dict) else step)
        value = value_at(value, (location[-1],))
    return tuple(location)
