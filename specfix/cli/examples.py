"""The examples at the end of each command's --help."""

_EXAMPLES = {
    "init": (
        "specfix init python:ory_kratos_client",
        "specfix init swagger.json --name shop --api",
        "specfix init cluster: --client kubernetes-36",
    ),
    "fetch": ("specfix fetch",),
    "regen": (
        "specfix regen",
        "specfix regen --check",
        "specfix regen --spec swagger.json --overlay overlays --out shop",
    ),
    "apply": ("specfix apply swagger.json overlays --output corrected.json",),
    "lint": ("specfix lint overlays",),
    "diff": ("specfix diff", "specfix diff swagger.json newer.json --fail-on breaking"),
    "review": ("specfix review --base main --format markdown",),
    "drift": ("specfix drift --against newer.json --used-by app.py",),
    "update": ("specfix update --notes notes.md",),
    "check": (
        "specfix check reply.json --schema Pet",
        "specfix check traffic.har --strict --suggest overlays/traffic.yaml",
    ),
    "patch": (
        'specfix patch optional Pet.tag --reason "The server leaves it out."',
        "python app.py 2>&1 | specfix patch --from-error -",
    ),
    "probe": ("specfix probe job.yaml --server cluster: --suggest overlays/probed.yaml",),
    "run": ("specfix run -- python app.py",),
}


def examples_of(command: str) -> str:
    """Return the paragraph for a command's --help."""
    # `\b` tells typer to keep the lines as they are.
    return "\n  ".join(("\b\nFor example:", *_EXAMPLES[command]))
