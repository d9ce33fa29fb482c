"""One model of schemas and operations, whatever the dialect of the document."""

from specfix.spec.dialects import Dialect, dialect_of
from specfix.spec.model import Operation, Parameter, Payload, Schema
from specfix.spec.spec import Spec

__all__ = ["Dialect", "Operation", "Parameter", "Payload", "Schema", "Spec", "dialect_of"]
