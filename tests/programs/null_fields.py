"""Prints, as JSON, whether each required field of an SDK reads null. Argument: its pinned copy."""

import json
import sys
from importlib import import_module
from pathlib import Path

from pydantic import ValidationError

document = json.loads(Path(sys.argv[1]).read_text())


def setter_takes_null(model, key):
    """For a class with `attribute_map`, whose setters have its checks."""
    attributes = {wire_name: name for name, wire_name in model.attribute_map.items()}
    try:
        setattr(model.__new__(model), attributes[key], None)
    except ValueError:
        return False
    return True


def pydantic_takes_null(model, key):
    read = getattr(model, "from_dict", model.model_validate)
    try:
        read({key: None})
    except ValidationError as error:
        # The other required fields are missing, and have errors of their own.
        return all(detail["loc"][:1] != (key,) for detail in error.errors())
    except ValueError:
        return False
    return True


verdicts = {}
for name, schema in document["components"]["schemas"].items():
    module, _, class_name = document["x-python-sdk"]["classes"][name]["class"].partition(":")
    for key in schema.get("required", ()):
        model = getattr(import_module(module), class_name)
        if hasattr(model, "model_validate"):
            verdicts[f"{name}.{key}"] = pydantic_takes_null(model, key)
        else:
            verdicts[f"{name}.{key}"] = setter_takes_null(model, key)
print(json.dumps(verdicts))
