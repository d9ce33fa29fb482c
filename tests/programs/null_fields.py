"""Prints, as JSON, whether each required field of an SDK reads null. Argument: its pinned copy."""

import json
import sys
from importlib import import_module
from pathlib import Path

from pydantic import ValidationError

document = json.loads(Path(sys.argv[1]).read_text())


def takes_null(model, key):
    if not hasattr(model, "model_validate"):
        name = next(name for name, wire in model.attribute_map.items() if wire == key)
        try:
            setattr(model.__new__(model), name, None)
        except ValueError:
            return False
        return True
    try:
        getattr(model, "from_dict", model.model_validate)({key: None})
    except ValidationError as error:
        # The other required fields are missing, and have errors of their own.
        return all(each["loc"][:1] != (key,) for each in error.errors())
    except ValueError:
        return False
    return True


verdicts = {}
for name, schema in document["components"]["schemas"].items():
    module, _, class_name = document["x-python-sdk"]["classes"][name]["class"].partition(":")
    for key in schema.get("required", ()):
        verdicts[f"{name}.{key}"] = takes_null(getattr(import_module(module), class_name), key)
print(json.dumps(verdicts))
