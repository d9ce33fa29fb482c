"""Names for objects that stay the same from one version of a spec to the next."""

from specfix.document import to_pointer
from specfix.spec.shapes import Record
from specfix.spec.spec import Spec


def identity_of(spec: Spec, record: Record) -> str:
    """Such as `Pet.collar`, or `POST /pets, response 200.collar` for one that is inline there."""
    if record.owner:
        return record.name
    location = record.schema.location
    for size in range(len(location), 0, -1):
        if name := spec.inline_identities.get(to_pointer(location[:size])):
            return ".".join([name, *(str(key) for key in location[size:] if key != "properties")])
    return to_pointer(location)
