"""One model of schemas and operations, whatever the dialect of the document."""

from specfix.spec.dialects import Dialect, dialect_of
from specfix.spec.model import Body, Operation, Parameter, Schema
from specfix.spec.spec import Spec

__all__ = ["Body", "Dialect", "Operation", "Parameter", "Schema", "Spec", "dialect_of"]
