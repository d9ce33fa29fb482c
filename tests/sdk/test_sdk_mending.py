"""An error that the pinned SDK cannot have raised points to another installed version."""

import json

from specfix.codegen.lookup import Lookup
from specfix.sdk.mending import diagnose_text
from specfix.sdk.tracebacks.text import read_traceback
from specfix.spec import Spec
from tests.support import TEXT, openapi, record

NAME_IS_MISSING = """\
1 validation error for Toy
name
  Field required [type=missing, input_value={}, input_type=dict]
"""


def diagnosis_by_sdk(toy):
    facts = {"classes": {"Toy": {"class": "shop:Toy", "kind": "model"}}}
    sdk = Spec(openapi({"Toy": toy}, **{"x-python-sdk": facts}), "python:shop")
    return diagnose_text(NAME_IS_MISSING, Lookup(sdk), is_sdk=True)


def test_an_error_that_the_pinned_sdk_does_not_explain_suggests_another_version():
    diagnosis = diagnosis_by_sdk(record(name=TEXT))
    assert diagnosis.findings == []
    assert diagnosis.doubts == [
        "By the pinned SDK, Toy.name takes such a value. Is another version installed?"
    ]


def test_an_error_that_the_pinned_sdk_explains_raises_no_doubt():
    diagnosis = diagnosis_by_sdk(record("name", name=TEXT))
    assert [finding.position.name for finding in diagnosis.findings] == ["Toy.name"]
    assert diagnosis.doubts == []


def test_a_log_in_json_may_end_with_the_errors_detail():
    error = "1 validation error for Pet\nname\n  Field required [type=missing, input_type=dict]"
    (complaint,) = read_traceback(json.dumps({"message": error})).complaints
    assert complaint == read_traceback(error).complaints[0]
