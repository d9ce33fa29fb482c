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


def outcome_of(use):
    try:
        return repr(use())
    except AssertionError as error:
        failed_line = traceback.extract_tb(error.__traceback__)[-1].line
        return f"raises AssertionError: {error}{failed_line}"
    except Exception as error:
        return f"raises {type(error).__name__}: {error}"


def outcomes(module):
    """By name, what each public function of a module returns or raises."""
    by_name = {}
    for use in list(vars(module).values()):
        if getattr(use, "__module__", None) == module.__name__ and use.__name__[0].islower():
            by_name[use.__name__] = outcome_of(use)
    return by_name


if moment == "before":
    importlib.import_module("fixes").install()
module = importlib.import_module(f"with_{name}")
if moment == "after":
    # Every class and method is built and used first.
    outcomes(module)
    importlib.import_module("fixes").install()
print(json.dumps(outcomes(module)))
