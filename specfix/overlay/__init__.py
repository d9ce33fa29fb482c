"""OpenAPI Overlay 1.0 and 1.1: reading, applying, and an outcome for every action."""

from specfix.overlay.apply import apply_actions
from specfix.overlay.model import Action, ActionResult, Edit, Outcome
from specfix.overlay.parse import advice_on, parse_overlay

__all__ = [
    "Action",
    "ActionResult",
    "Edit",
    "Outcome",
    "advice_on",
    "apply_actions",
    "parse_overlay",
]
