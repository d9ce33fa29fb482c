"""One model of schemas and operations, whatever the dialect of the document.

A dialect is Swagger 2.0, a version of OpenAPI 3, or Kubernetes CRDs. A schema has four forms:

- A "raw" or "written" schema is the parsed JSON. Its `Location` is the keys that lead to it.
- A `Schema` (model.py) has the same fields in every dialect, and tolerates common mistakes.
- A `Shape` (shapes.py) is the type of a schema's values, from which models are generated.
- A `RawSchema` (raw_schema.py) follows the dialect's rules exactly, for strict validation.
"""

from specfix.spec.dialects import Dialect, dialect_of
from specfix.spec.model import Body, Operation, Parameter, Schema
from specfix.spec.spec import Spec

__all__ = ["Body", "Dialect", "Operation", "Parameter", "Schema", "Spec", "dialect_of"]
