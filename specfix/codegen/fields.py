"""The source of a model's fields: each one's declaration, and its parameter in `__init__`.

A "drop-in" is a package whose models replace those of the official Kubernetes client.
"""

from typing import NamedTuple

from specfix.codegen import source
from specfix.codegen.annotations import Annotator
from specfix.codegen.source import Expression, literal
from specfix.codegen.target import Target
from specfix.spec.shapes import Scalar, Shape, members_of


class Field(NamedTuple):
    """All that decides how a field is spelt."""

    name: str
    key: str
    """The property's name in JSON."""
    shape: Shape
    required: bool
    keeps_any_value: bool
    """Whether a value that does not fit the shape is kept, and not refused."""
    tag: str | None
    """For a discriminator property, the source of the value that selects this class."""


class FieldSource(NamedTuple):
    """The source of one field."""

    declaration: str
    parameter: str
    """Empty in the pydantic style, whose classes have no `__init__` of their own."""


class _CachedField(NamedTuple):
    source: FieldSource
    annotator: Annotator
    """An annotator that has collected the imports of this field alone."""


class FieldWriter:
    """Spells the fields of one package."""

    def __init__(self, target: Target, model_module: str) -> None:
        self._is_drop_in = target.is_drop_in
        self._is_pydantic = target.style == "pydantic"
        self._model_module = model_module
        self._cache: dict[Field, _CachedField] = {}
        """Large specs repeat most of their scalar fields, each of which is spelt only once."""

    def source_of(self, field: Field, annotator: Annotator) -> FieldSource:
        """Returns the source of a field, and adds its imports to the annotator."""
        if not all(map(_is_cacheable, members_of(field.shape))):
            return self._spell(field, annotator)

        cached = self._cache.get(field)
        if cached is None:
            own_annotator = Annotator(names={}, shadowed=set())
            cached = _CachedField(self._spell(field, own_annotator), own_annotator)
            self._cache[field] = cached
        if annotator.shadows_names_of(cached.annotator):
            # The cached source has a name such as `str`, which means something else in this module.
            return self._spell(field, annotator)
        annotator.add_imports_of(cached.annotator)
        return cached.source

    def _spell(self, field: Field, annotator: Annotator) -> FieldSource:
        annotation = annotator.annotation(field.shape, optional=not field.required)
        if field.keeps_any_value:
            annotation = annotator.tolerant(annotation)

        if self._is_pydantic:
            if field.name != field.key:
                alias = annotator.call("pydantic", "Field", f"alias={literal(field.key)}")
                annotation = annotator.annotated(annotation, alias)
            return FieldSource(source.assignment(field.name, annotation, _default_of(field)), "")

        arguments = [literal(field.key)]
        if field.required:
            arguments.append("required=True")
        descriptor = annotator.call(self._model_module, "Field", *arguments)
        declaration = source.assignment(field.name, annotation, descriptor)
        return FieldSource(declaration, self._parameter(field, annotation, annotator))

    def _parameter(self, field: Field, annotation: Expression, annotator: Annotator) -> str:
        """Returns a field's parameter in `__init__`. In a drop-in, each one has a default."""
        is_optional = self._is_drop_in or not field.required
        # For speed, the declaration's annotation is reused where it is sure to be the same. A
        # parameter has none of the `Annotated` marks, and may be optional where the field is not.
        is_optional_only_here = is_optional and field.required
        if annotator.has_marks or is_optional_only_here:
            annotation = annotator.annotation(field.shape, is_optional, form="field")
        default = "None" if self._is_drop_in else _default_of(field)
        return source.parameter(field.name, annotation, default)


def _default_of(field: Field) -> str | None:
    """Returns the source of a field's default, or None if the field has no default."""
    if field.tag:
        return field.tag
    if field.required:
        return None
    return "None"


def _is_cacheable(shape: Shape) -> bool:
    """Whether equal shapes have one source. The enums `[1]` and `[1.0]` are equal, but have two."""
    return type(shape) is Scalar and (shape.enum is None or shape.type == "string")
