"""What an API server's answer to a dry run says of a required field."""

import re
from typing import Literal, NamedTuple, TypeAlias

from specfix.check.samples import Sample
from specfix.document import ABSENT, Json, Location, mapping_at, show, text_at, value_at
from specfix.errors import shorten
from specfix.kubernetes.asking import CONNECTION_BROKE, Answer
from specfix.spec.shapes import Record

Verdict: TypeAlias = Literal[
    "comes-back-null", "defaulted", "required", "zero-filled", "inconclusive"
]
"""What the server does with a field that the spec requires.

- comes-back-null: it accepts the object, and its reply has no value for the field.
- defaulted: it fills in a value when the field is left out.
- required: it refuses the object without the field.
- zero-filled: it fills in Go's zero value, such as "" or 0.
- inconclusive: its answer shows none of these.
"""

_STRONGEST_FIRST: tuple[Verdict, ...] = (
    "comes-back-null",
    "defaulted",
    "required",
    "zero-filled",
    "inconclusive",
)
# Matches a denial by a webhook or an admission policy. A validation error says `KIND "NAME" is
# invalid: FIELD: ...` instead. kubectl words a policy's denial that way too, but with no FIELD.
_DENIED_BY_ADMISSION = re.compile(
    r"""
      admission[ ]webhook[ ]"
    | \S+[ ]                        # KIND
      (?:"(?:[^"\\]|\\.)*"[ ])?     # "NAME"
      is[ ](?:forbidden:[ ]|invalid:[ ]:[ ]Validating)
    """,
    re.VERBOSE,
)


class Observation(NamedTuple):
    """What the server's answer showed about one field of one manifest."""

    verdict: Verdict
    manifest: Sample
    location: Location
    message: str
    record: Record | None = None
    """The object that has the field. None if this is about the manifest as a whole."""
    key: str = ""

    @property
    def is_fault(self) -> bool:
        """Whether it shows that the spec is wrong to require the field."""
        return self.verdict in ("comes-back-null", "defaulted")


def strongest(observations: list[Observation]) -> list[Observation]:
    """Keep the strongest observation of each field, since a schema may be used in several places.

    The result is sorted with the strongest verdicts first.
    """
    ranked = sorted(observations, key=lambda seen: _STRONGEST_FIRST.index(seen.verdict))
    kept = []
    seen_fields = set()
    for observation in ranked:
        field = (observation.record, observation.key)
        is_about_whole_manifest = observation.record is None
        if is_about_whole_manifest or field not in seen_fields:
            kept.append(observation)
        seen_fields.add(field)
    return kept


def judge_omission(answer: Answer, location: Location, manifest: Sample) -> tuple[Verdict, str]:
    """Return a verdict and its message, for the answer to a manifest without this field."""
    if not is_success(answer):
        is_denied = _DENIED_BY_ADMISSION.match(text_at(answer.data, "message"))
        if answer.status in (400, 422) and not is_denied:
            return "required", "The server refuses it."
        return "inconclusive", f"Refused for another cause: {describe_refusal(answer, manifest)}"

    holder_location, key = location[:-1], location[-1]
    if not isinstance(value_at(answer.data, holder_location), dict):
        return "inconclusive", "The server dropped the whole object that holds it."
    value = value_at(answer.data, location)
    if value is ABSENT or _is_zero(value):
        return "zero-filled", "The server fills in an empty value."

    is_hidden = manifest.is_secret or isinstance(value, dict | list)
    shown = "a value" if is_hidden else show(value)
    return "defaulted", f"The server fills in {shown} when {key} is left out."


def _is_zero(value: Json) -> bool:
    """Whether it is Go's zero value. A Kubernetes quantity, such as "500m", has the zero "0"."""
    if isinstance(value, dict):
        return all(map(_is_zero, value.values()))
    return not value or value == "0"


def is_success(answer: Answer) -> bool:
    """Whether the server accepted a request, and answered with an object."""
    return 200 <= answer.status < 300 and bool(mapping_at(answer.data))


def describe_refusal(answer: Answer, manifest: Sample) -> str:
    """Return the end of a sentence that says why the server refused a manifest."""
    if answer.status == CONNECTION_BROKE:
        return "the connection broke."
    # A message may quote the manifest's values, so for a Secret only the reason is shown.
    detail = text_at(answer.data, "reason" if manifest.is_secret else "message")
    return f"{answer.status} {shorten(detail)}"
