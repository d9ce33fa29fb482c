"""A program's start: it imports an SDK, and reads a first object through corrected classes.

Usage: sdk_start.py MODULE MOMENT. The corrections are installed "before" or "after" the import,
or "never".
"""

import sys
from importlib import import_module


def use_kubernetes(module):
    api_client = module.EventsV1Api().api_client
    events = {"items": [{"eventTime": "2024-01-31T12:00:00Z"}]}
    api_client._ApiClient__deserialize(events, "EventsV1EventList")


def use_kratos(module):
    message = {"id": 1, "text": "Hi", "type": "info"}
    form = {"action": "/", "method": "POST", "nodes": [], "messages": [message]}
    module.UiContainer.from_dict(form)


def use_glean(module):
    module.SearchResponse.model_validate({"results": [{"url": "u"}]})


USES = {
    "kubernetes.client": use_kubernetes,
    "ory_kratos_client": use_kratos,
    "glean.api_client.models": use_glean,
}


def main(sdk, moment):
    if moment == "before":
        import_module("fixes").install()
    module = import_module(sdk)
    if moment == "after":
        import_module("fixes").install()
    USES[sdk](module)


if __name__ == "__main__":
    main(*sys.argv[1:])
