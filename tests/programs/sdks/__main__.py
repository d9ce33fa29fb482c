"""Prints, as JSON, what each use of an SDK gives. Arguments: the SDK, and when to install().

A function called `corrected_*` asserts what an overlay changes, and so fails on the stock SDK.
Any other gives a value that no overlay may change.
"""

import importlib
import json
import sys
import traceback
import warnings

name, moment = sys.argv[1:]
warnings.simplefilter("error", UserWarning)
warnings.simplefilter("error", RuntimeWarning)


def outcomes():
    found = {}
    for use in list(vars(module).values()):
        if getattr(use, "__module__", None) == module.__name__ and use.__name__[0].islower():
            try:
                found[use.__name__] = repr(use())
            except Exception as error:
                found[use.__name__] = f"raises {type(error).__name__}: {error}"
                if isinstance(error, AssertionError):
                    found[use.__name__] += traceback.extract_tb(error.__traceback__)[-1].line
    return found


if moment == "before":
    importlib.import_module("fixes").install()
module = importlib.import_module(f"with_{name}")
if moment == "after":
    # Every class and method is built and used first.
    outcomes()
    importlib.import_module("fixes").install()
print(json.dumps(outcomes()))
