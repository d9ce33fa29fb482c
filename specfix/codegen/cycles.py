"""Which records refer to each other, so that their modules cannot import each other at the top."""

from collections.abc import Iterable, Mapping

from specfix.spec.shapes import Record


def cycle_mates(records: list[Record]) -> dict[Record, set[Record]]:
    """Each record's strongly connected component, by Kosaraju's method, without recursion."""
    forward = {record: _imported_by(record) for record in records}
    backward: dict[Record, list[Record]] = {record: [] for record in records}
    for record, targets in forward.items():
        for target in targets:
            backward[target].append(record)
    seen: set[Record] = set()
    order = [each for record in records for each in _finished(record, forward, seen)]
    seen.clear()
    mates = {}
    for record in reversed(order):
        component = set(_finished(record, backward, seen))
        mates.update(dict.fromkeys(component, component))
    return mates


def _imported_by(record: Record) -> list[Record]:
    neighbours = record.neighbours()
    return neighbours + [variant for each in neighbours for variant in each.variants.values()]


def _finished(
    start: Record, edges: Mapping[Record, list[Record]], seen: set[Record]
) -> Iterable[Record]:
    """The records not seen before, in the order in which a depth-first search leaves them."""
    stack = [] if start in seen else [(start, iter(edges[start]))]
    seen.add(start)
    while stack:
        record, targets = stack[-1]
        target = next((each for each in targets if each not in seen), None)
        if target is None:
            stack.pop()
            yield record
        else:
            seen.add(target)
            stack.append((target, iter(edges[target])))
