"""Works with an installed SDK, which is a Python client that another tool generated.

- `reading` and `reader` turn the SDK's classes into an OpenAPI document.
- `tracebacks`, `diagnosis` and `mending` turn a client's error into overlay actions.
- `corrections` and `render` turn the overlays' changes into a package that patches the SDK.
- `running` and `startup` install such packages for `specfix run`.
"""
