"""What Kubernetes manifests use."""

from specfix.codegen.plan import Plan
from specfix.document import Document, Json, Location, text_at
from specfix.spec.shapes import ListOf, MapOf, Record, Shape, members_of
from specfix.spec.unions import variant_for
from specfix.uses.found import Call, Found, Use


def read_manifests(document: Document, plan: Plan, found: Found) -> None:
    """Add to `found` the uses of each object in a file whose kind the package has."""
    _ManifestReader(document, plan, found).find_resources(document.data, ())


class _ManifestReader:
    def __init__(self, document: Document, plan: Plan, found: Found) -> None:
        self._document = document
        self._plan = plan
        self._found = found

    def find_resources(self, data: Json, location: Location) -> None:
        """Read the resources at any depth, since lists, templates and other resources hold them."""
        if isinstance(data, dict):
            name = self._plan.spec.schema_for((text_at(data, "apiVersion"), text_at(data, "kind")))
            if name:
                self._read_value(data, self._plan.shapes[name], location)
            for key, value in data.items():
                self.find_resources(value, (*location, key))
        elif isinstance(data, list):
            for index, item in enumerate(data):
                self.find_resources(item, (*location, index))

    def _read_value(self, data: Json, shape: Shape, location: Location) -> None:
        """Read a value as each alternative of its shape that it may be."""
        for member in members_of(shape):
            if isinstance(member, Record) and isinstance(data, dict):
                self._read_object(data, variant_for(member, data), location)
            elif isinstance(member, ListOf) and isinstance(data, list):
                for index, item in enumerate(data):
                    self._read_value(item, member.item, (*location, index))
            elif isinstance(member, MapOf) and isinstance(data, dict):
                for key, value in data.items():
                    self._read_value(value, member.value, (*location, key))

    def _read_object(self, data: dict[str, Json], record: Record, location: Location) -> None:
        given = [key for key, value in data.items() if value is not None]
        call = Call(self._use_at(location), given, may_have_other_keys=False)
        self._found.add_object(record, call)
        for key, value in data.items():
            self._found.add_property(record, key, self._use_at((*location, key)))
            if key in record.members:
                self._read_value(value, record.members[key].shape, (*location, key))

    def _use_at(self, location: Location) -> Use:
        return Use(self._document.name, self._document.place(location).line or 1)
