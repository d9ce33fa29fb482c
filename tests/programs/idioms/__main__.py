"""Prints, as JSON, what each everyday idiom gives. Argument: any package to install() first."""

import importlib
import json
import sys
import warnings


def outcome_of(idiom):
    """What an idiom returns or raises, and whether it warns."""
    with warnings.catch_warnings(record=True) as warned:
        warnings.simplefilter("always", UserWarning)
        try:
            outcome = repr(idiom())
        except ValueError:
            # Our message may differ from the stock client's.
            outcome = "raises 'ValueError'"
        except Exception as error:
            outcome = f"raises {error!r}"
    if any(warning.category is UserWarning for warning in warned):
        outcome += " and warns"
    return outcome


for package in sys.argv[1:]:
    importlib.import_module(package).install()

# Each public function of these modules is an idiom.
outcomes = {}
for module_name in ("with_models", "with_a_server", "that_differ"):
    module = importlib.import_module(module_name)
    for name, value in list(vars(module).items()):
        if getattr(value, "__module__", None) == module_name and not name.startswith("_"):
            outcomes[name] = outcome_of(value)
print(json.dumps(outcomes))
