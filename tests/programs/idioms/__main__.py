"""Prints, as JSON, what each everyday idiom gives. Argument: any package to install() first."""

import importlib
import json
import sys
import warnings

for package in sys.argv[1:]:
    importlib.import_module(package).install()

outcomes = {}
for name in ("with_models", "with_a_server", "that_differ"):
    module = importlib.import_module(name)
    for idiom in list(vars(module).values()):
        if getattr(idiom, "__module__", None) == name and idiom.__name__[0] != "_":
            with warnings.catch_warnings(record=True) as warned:
                warnings.simplefilter("always", UserWarning)
                try:
                    outcome = repr(idiom())
                except Exception as error:
                    outcome = f"raises {'ValueError' if isinstance(error, ValueError) else error!r}"
            has_warned = any(each.category is UserWarning for each in warned)
            outcomes[idiom.__name__] = outcome + " and warns" * has_warned
print(json.dumps(outcomes))
