"""Which records refer to each other, so that their modules cannot import each other at the top."""

from collections.abc import Mapping

from specfix.spec.shapes import Record


def import_cycles(records: list[Record]) -> dict[Record, set[Record]]:
    """Returns each record's cycle: itself, and the records that it reaches and that reach it.

    These are the strongly connected components, found by Kosaraju's algorithm.
    """
    imports = {record: _imports_of(record) for record in records}
    importers: dict[Record, list[Record]] = {record: [] for record in records}
    for record in records:
        for imported in imports[record]:
            importers[imported].append(record)

    order = []
    seen: set[Record] = set()
    for record in records:
        order += _post_order(record, imports, seen)

    cycles = {}
    seen = set()
    for record in reversed(order):
        component = set(_post_order(record, importers, seen))
        for member in component:
            cycles[member] = component
    return cycles


def _imports_of(record: Record) -> list[Record]:
    """Returns the records that a record's annotations name, with their discriminated variants."""
    imported = []
    for neighbour in record.neighbours():
        imported.append(neighbour)
        imported += neighbour.variants.values()
    return imported


def _post_order(
    start: Record, edges: Mapping[Record, list[Record]], seen: set[Record]
) -> list[Record]:
    """Returns the records not seen before, in the order in which a depth-first search leaves them.

    It keeps a stack of its own, since a chain of records can exceed Python's recursion limit.
    """
    if start in seen:
        return []
    seen.add(start)

    finished = []
    stack = [(start, iter(edges[start]))]
    while stack:
        record, successors = stack[-1]
        successor = next(successors, None)
        if successor is None:
            stack.pop()
            finished.append(record)
        elif successor not in seen:
            seen.add(successor)
            stack.append((successor, iter(edges[successor])))
    return finished
