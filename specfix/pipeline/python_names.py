"""What the subject of a change is called in the generated package."""

from specfix.codegen.plan import Plan
from specfix.diff.change import Subject


def python_name(plan: Plan, subject: Subject) -> str | None:
    """Return the class, attribute, method or argument that a change is about, if there is one.

    Examples are `Pet.tag`, `pets.list` and `pets.list(limit)`.
    """
    if subject.schema:
        name = plan.python_name(subject.schema, subject.path)
        if name:
            return name
    return _name_in_inline_class(plan, subject) or _name_in_client(plan, subject)


def _name_in_inline_class(plan: Plan, subject: Subject) -> str | None:
    """Look among the classes of objects that are written within a schema or an operation."""
    if not subject.owners:
        return None
    # A subject that several operations share is named after the first.
    owner = subject.owners[0]
    holder_path = subject.path[:-1]

    # A holder is a class that is written at that path, and so may have the subject as an attribute.
    for holder in plan.by_place.get((owner, holder_path), ()):
        if not subject.path:
            return holder.name
        attribute = holder.attributes.get(subject.path[-1])
        if attribute:
            return f"{holder.name}.{attribute}"

    # The subject may be an inline object itself, which is listed under a name like "Pet.collar".
    own_class = plan.by_schema.get(".".join((owner, *subject.path)))
    return own_class.name if own_class else None


def _name_in_client(plan: Plan, subject: Subject) -> str | None:
    if not subject.operations:
        return None
    method = plan.methods.get(subject.operations[0])
    if method is None:
        return None

    # For a parameter, the part is such as "query limit". Other parts match no argument.
    place, _, wire_name = subject.part.partition(" ")
    for argument, parameter in method.arguments.items():
        is_same_name = wire_name.lower() == parameter.name.lower()
        if is_same_name and place.startswith(parameter.place):
            return f"{method.dotted}({argument})"
    return method.dotted
