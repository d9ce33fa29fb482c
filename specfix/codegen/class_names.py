"""Which class gets which name. The order of claims is the user's, the disk's, then the spec's."""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from itertools import chain, count
from types import MappingProxyType
from typing import NamedTuple

from specfix.codegen.names import (
    MAX_NAME,
    MAX_PARTS,
    ClassNamer,
    base_name,
    digest,
    legal_class,
    pascal_case,
)
from specfix.codegen.target import Target
from specfix.spec.shapes import Record

_MAX_WHOLE_PATH = 80
_MAX_SEARCHED_PATH = 32
_NAMED_SUFFIX, _INLINE_SUFFIX = "Schema", "Inline"


class Naming(NamedTuple):
    """What decides the names of classes, besides the spec."""

    own: Mapping[str, str] = MappingProxyType({})
    """The user's, by schema."""
    on_disk: Mapping[str, str] = MappingProxyType({})
    """Those of the package that is there now, by schema. In a clash, these stay."""


def identities_of(records: Iterable[Record], named: Iterable[str]) -> dict[Record, str]:
    """What `model_for` knows each inline record by, such as `Pet.collar`.

    Records that words do not tell apart get a digest of their structure. Only equal ones, whose
    order cannot matter, are counted.
    """
    by_name: defaultdict[str, list[Record]] = defaultdict(list)
    for record in records:
        by_name[record.name].append(record)
    taken, identities = set(named), {}
    for name, alike in by_name.items():
        digests = {each: digest(_structure(each)) for each in alike} if alike[1:] else {}
        is_varied = len(set(digests.values())) > 1
        numbers: defaultdict[str, Iterator[int]] = defaultdict(lambda: count(2))
        for record in alike:
            stem = f"{name}#{digests[record]}" if is_varied else name
            numbered = (f"{stem}{'_' if is_varied else '#'}{number}" for number in numbers[stem])
            identity = next(each for each in chain([stem], numbered) if each not in taken)
            taken.add(identity)
            identities[record] = identity
    return identities


class Names:
    """The names of one package's classes, in `by_schema`."""

    def __init__(
        self,
        schemas: Sequence[str],
        records: Mapping[str, Record],
        words: Mapping[str, str],
        objects: Container[str],
        target: Target,
        naming: Naming,
    ) -> None:
        """`records` are the inline ones, and `words` name the schemas of operations."""
        self._records, self._words = records, words
        self._namer = namer = ClassNamer(target, _NAMED_SUFFIX)
        self._alike: defaultdict[tuple[str, ...], _Paths] = defaultdict(_Paths)
        for record in records.values():
            self._alike[record.owner, *record.path[-1:]].add(record.path)
        self.by_schema = {s: name for s, name in naming.own.items() if namer.take(name, s)}
        for schema in (*schemas, *records):
            # A drop-in must have the official client's names, whatever was there before.
            is_official = target.client and schema.startswith("io.k8s.")
            if schema in naming.on_disk and schema not in self.by_schema and not is_official:
                self._keep(schema, naming.on_disk[schema])
        waiting = [each for each in schemas if each not in self.by_schema]
        self.by_schema |= namer.name_schemas(each for each in waiting if each in objects)
        self.by_schema |= namer.name_schemas(each for each in waiting if each not in objects)
        for schema in sorted(records, key=lambda s: (len(records[s].path), s)):
            if schema not in self.by_schema:
                self.by_schema[schema] = namer.take_first(list(self._candidates(schema)), schema)

    def _keep(self, schema: str, name: str) -> None:
        """Leave a class the name that it has, if the rules could give it that in some spec."""
        if record := self._records.get(schema):
            *steps, last = [re.escape(pascal_case(step)) for step in record.path] or [""]
            stem, middle = re.escape(self._stem(record.owner)), (f"(?:{s})?+" for s in steps)
            is_whole = name == self._whole_name(record)
            pattern = f"{stem}{''.join(middle)}{last}(?:{_INLINE_SUFFIX})?"
            is_possible = is_whole or bool(re.fullmatch(pattern, name))
        else:
            dots = min(schema.count("."), MAX_PARTS)
            names = (base_name(schema, parts) for parts in range(2, dots + 3))
            is_possible = any(name in (each, each + _NAMED_SUFFIX) for each in names)
        if is_possible and name == legal_class(name) and self._namer.take(name, schema):
            self.by_schema[schema] = name

    def _stem(self, owner: str) -> str:
        if owner in self._words and owner not in self.by_schema:
            return legal_class(pascal_case(self._words[owner]))
        return self.by_schema.get(owner) or (owner and base_name(owner))

    def _whole_name(self, record: Record) -> str:
        return "".join([self._stem(record.owner), *map(pascal_case, record.path)])

    def _candidates(self, schema: str) -> Iterator[str]:
        record = self._records[schema]
        names = [whole := self._whole_name(record)]
        if len(whole) > _MAX_WHOLE_PATH and len(record.path) > 1:
            alike = self._alike[record.owner, record.path[-1]]
            steps = map(pascal_case, alike.telling_steps(record.path))
            short = "".join([self._stem(record.owner), *steps])
            names = [short, whole] if len(whole) <= MAX_NAME else [short]
        if mark := schema.removeprefix(record.name).lstrip("#"):
            names = [names[0] + pascal_case(mark)]
        yield from map(legal_class, (*names, names[0] + _INLINE_SUFFIX))


class _Paths:
    """The paths of one owner's records that end in the same step."""

    def __init__(self) -> None:
        self._paths: Counter[tuple[str, ...]] = Counter()
        self._by_step: defaultdict[str, set[tuple[str, ...]]] = defaultdict(set)
        self._counts: dict[tuple[str, ...], int] = {}

    def add(self, path: tuple[str, ...]) -> None:
        self._paths[path] += 1

    def telling_steps(self, path: tuple[str, ...]) -> list[str]:
        """The last step of a long path, and as few more as tell it from the others."""
        kept = [len(path) - 1]
        # The search takes the fourth power of the depth. Past it, a digest tells classes apart.
        while len(path) <= _MAX_SEARCHED_PATH and (left := self._rivals(path, kept)):
            unused = (index for index in range(len(path)) if index not in kept)
            # Among steps that tell as much, the one that is nearest to the class says most.
            options = [(self._rivals(path, [*kept, index]), -index) for index in unused]
            if not options or min(options)[0] == left:
                break
            kept.append(-min(options)[1])
        return [path[index] for index in sorted(kept)]

    def _rivals(self, path: tuple[str, ...], kept: list[int]) -> int:
        """The number of other paths that have the kept steps too, in the same order."""
        if not self._by_step:
            for other in self._paths:
                for step in other:
                    self._by_step[step].add(other)
        steps = tuple(path[index] for index in sorted(kept))
        if steps not in self._counts:
            fewest = min((self._by_step[step] for step in steps), key=len)
            having = [other for other in fewest if _has_in_order(other, steps)]
            self._counts[steps] = sum(self._paths[other] for other in having)
        return self._counts[steps] - self._paths[path]


def _has_in_order(path: tuple[str, ...], steps: tuple[str, ...]) -> bool:
    rest = iter(path)
    return all(step in rest for step in steps)


def _structure(record: Record) -> str:
    """A record's schema, whatever the order of its parts and the words that describe them."""
    facts = (
        (
            s.ref or "",
            s.types,
            sorted(map(str, s.enum or ())),
            sorted(s.properties),
            sorted(s.required),
        )
        for s in record.schema.walk()
    )
    return str(sorted(map(str, facts)))
