"""A program's start: it imports an SDK, and reads a first object through corrected classes."""

import sys
from importlib import import_module

sdk, moment = sys.argv[1:]
TEXT = {"id": 1, "text": "Hi", "type": "info"}
NOON = "2024-01-31T12:00:00Z"


def kubernetes(module):
    api = module.EventsV1Api().api_client
    api._ApiClient__deserialize({"items": [{"eventTime": NOON}]}, "EventsV1EventList")


USES = {
    "kubernetes.client": kubernetes,
    "ory_kratos_client": lambda module: module.UiContainer.from_dict(
        {"action": "/", "method": "POST", "nodes": [], "messages": [TEXT]}
    ),
    "glean.api_client.models": lambda module: module.SearchResponse.model_validate(
        {"results": [{"url": "u"}]}
    ),
}


if moment == "before":
    import_module("fixes").install()
module = import_module(sdk)
if moment == "after":
    import_module("fixes").install()
USES[sdk](module)
