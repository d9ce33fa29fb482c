"""From a published SDK's real traceback to a working program."""

import json
from pathlib import Path

import pytest

from tests.support import read, run, write
from tests.support.sdks import PROGRAMS, sdks

pytestmark = pytest.mark.slow

# For each SDK, calls that crash, each with what it gives once the crash is corrected.
CRASHES = {
    "kratos": [
        (
            "_read_flow(ui=UI | {'messages': [{'id': 'x', 'type': 'hint'}]})"
            ".ui.messages[0].to_dict()",
            {"id": "x", "type": "hint"},
        ),
        ("_read_flow(issued_at='never').issued_at", "never"),
        ("_read_flow(ui='gone').ui", "gone"),
        ("_read_flow(ui=UI | {'nodes': [None]}).ui.nodes", [None]),
        ("kratos.Message.from_dict(MESSAGE | {'type': 'sms'}).type", "sms"),
        ("kratos.CourierMessageStatus('lost')", "lost"),
        ("kratos.TokenPagination(page_size=5000).page_size", 5000),
        (
            "kratos.CreateRecoveryCodeForIdentityBody(identity_id='a', expires_in='1d').expires_in",
            "1d",
        ),
        ("_create({'traits': {}})", {"traits": {}}),
        ("kratos.UiText.from_dict(TEXT | {'id': 1.5}).id", 1.5),
    ],
    "influx": [
        ("_read(retentionRules=None).retention_rules", None),
        ("_read(retentionRules=[{'everySeconds': -1}]).retention_rules[0].every_seconds", -1),
        ("influx.ThresholdCheck(name='a', query={}).org_id", None),
    ],
    "glean": [
        ("_search(_by({'name': None}))[0].document.metadata.author.model_dump()", {}),
        (
            "_search({'attachmentCount': 'many', 'fullTextList': ['a', 7]})[0].full_text_list",
            ["a", 7],
        ),
        (
            "models.CalendarEvent(id='a', url='u', classifications=[{'name': 'Lunch'}])"
            ".classifications[0].name",
            "Lunch",
        ),
        (
            "_search({}, source_document={'metadata': {'datasource': 7}})[1]['sourceDocument']",
            {"metadata": {"datasource": 7}},
        ),
    ],
    "37": [
        ("_with(containers=[{}]).containers[0].name", None),
        ("_create({'spec': {}})", {"spec": {}}),
    ],
}


def program(sdk, *calls):
    module = "with_kubernetes" if sdk.name.isdecimal() else f"with_{sdk.name}"
    lines = [f"import json, sys; sys.path.append({str(PROGRAMS / 'sdks')!r})", f"import {module}"]
    lines += [f"globals().update(vars({module}))", f"print(json.dumps([{', '.join(calls)}]))"]
    return write("app.py", "\n".join(lines))


def mend(traceback, *options):
    return run("patch", "--from-error", "-", *options, stdin=traceback)


@sdks(*CRASHES)
def test_each_crash_leads_to_a_working_program(sdk):
    calls, results = zip(*CRASHES[sdk.name], strict=True)
    for call in calls:
        crash = sdk.stock(program(sdk, call))
        assert crash.status == 1, call
        mend(crash.err).expect(0, "Wrote")
        before = Path("overlays/fixes.yaml").read_bytes()
        mend(crash.err).expect(0, "an overlay corrects this already")
        assert Path("overlays/fixes.yaml").read_bytes() == before
    run("regen", "--strict" if sdk.name != "37" else "--verbose").expect(0)
    assert json.loads(sdk.corrected(program(sdk, *calls)).expect(0).out) == list(results)


@sdks("glean")
def test_a_speakeasy_error_is_placed_by_its_method_or_else_said_to_be_unclear(sdk):
    crash = sdk.stock(program(sdk, "_search({'url': None})")).err
    message = crash[crash.rindex("glean.api_client.errors") :]
    mend(message.replace("results.0.url", "id")).expect(2, "cannot tell", "could be any of")
    assert not Path("overlays/fixes.yaml").exists()
    frames_only = "\n".join(line for line in crash.splitlines() if not line.startswith("    "))
    mend(frames_only).expect(0, "SearchResult.url: optional")


@sdks("kratos")
@pytest.mark.parametrize(
    ("call", "words"),
    [
        (f"kratos.UiText.from_dict(TEXT | {{'type': {'long' * 20!r}}})", "whole value"),
        ("kratos.UiNodeAttributes.from_dict({'node_type': 'video'})", "could be any"),
        ("kratos.UiText(**TEXT | {'text': b'a'})", "no correction for"),
    ],
)
def test_what_a_traceback_does_not_show_is_never_guessed(sdk, call, words):
    mend(sdk.stock(program(sdk, call)).err).expect(2, "cannot tell", words)
    assert not Path("overlays/fixes.yaml").exists()


@sdks("kratos")
def test_the_clear_errors_of_a_traceback_are_mended_and_the_others_fail(sdk):
    crash = sdk.stock(program(sdk, f"kratos.UiText(id=1, type={'long' * 20!r})")).err
    mend(crash).expect(1, "UiText.text: optional", "UiText.type: The error does not show")
    assert len(read("overlays/fixes.yaml")["actions"]) == 1


@sdks("kratos")
@pytest.mark.parametrize(
    "as_logged",
    [
        lambda text: json.dumps({"level": "error", "exception": text}),
        lambda text: "".join(f"2024-01-31T12:00:00Z web.1 | {x}\r\n" for x in text.splitlines()),
        lambda text: "".join(f"[pod/web/app] \x1b[31m{x}\x1b[0m\n" for x in text.splitlines()),
    ],
    ids=["json", "prefixed", "coloured"],
)
def test_a_traceback_is_read_as_logs_keep_it(sdk, as_logged):
    crash = sdk.stock(program(sdk, "kratos.UiText(id=1, type='hint')")).err
    mend(as_logged(crash)).expect(0, "UiText.text: optional", "UiText.type: enum")


@sdks("influx")
def test_a_wrong_type_that_names_no_property_is_said_to_be_unclear(sdk):
    crash = sdk.stock(program(sdk, "_read(retentionRules=[{'everySeconds': 'x'}])")).err
    mend(crash).expect(2, "names no property", "check --suggest")
    reply = write("reply.json", {"everySeconds": "x"})
    options = "--schema", "BucketRetentionRules", "--suggest", "overlays/suggested.yaml"
    run("check", reply, *options).expect(1)
    run("regen").expect(0)
    call = "_read(retentionRules=[{'everySeconds': 'x'}]).retention_rules[0].every_seconds"
    sdk.corrected(program(sdk, call)).expect(0, '["x"]')
