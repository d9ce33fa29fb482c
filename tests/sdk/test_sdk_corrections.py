"""install() on published SDKs: each kind of correction, and all that it must leave alone."""

import json
import random
import sys
from pathlib import Path

import pytest

from tests.support import INTEGER, TEXT, array, ref, run, spawn, tool, write
from tests.support.sdks import PROGRAMS, at, correct, drop, optional, sdks, update

pytestmark = pytest.mark.slow

TIME = TEXT | {"format": "date-time"}


def retype(name, old_keywords, new):
    return [drop(name, *old_keywords), update(name, **new)]


def either(name, old, new):
    return retype(name, old, {"anyOf": [old, new]})


def add(schema, **properties):
    return update(schema, properties=properties)


def by_name(item):
    return {"type": "object", "additionalProperties": item}


KUBERNETES = [
    optional("V1Container.name"),
    add("V1PodSpec", sideCars=by_name(ref("V1Container"))),
    *either("V1PodSpec.os", ref("V1PodOS"), TEXT),
    update("V1ListMeta.continue", type="integer"),
]
OVERLAYS = {
    "kratos": [
        optional("UiText.text"),
        optional("CreateIdentityBody.schema_id"),
        update("CreateIdentityBody.state", nullable=True),
        update("UiContainer.action", nullable=True),
        *retype(
            "UiContainer.nodes", ["items"], array({"allOf": [ref("UiNode")], "nullable": True})
        ),
        update("UiText.type", enum=["warning"]),
        drop("Identity.state", "enum"),
        update("CourierMessageType", enum=["sms"]),
        drop("CourierMessageStatus", "enum"),
        *either("UiText.id", INTEGER, TEXT),
        *either("LoginFlow.issued_at", TIME, TEXT),
        *either("UiNodeMeta.label", ref("UiText"), TEXT),
        update("Version.version", type="integer"),
        *retype("SuccessfulNativeLogin.session", ["$ref"], array(ref("Session"))),
        update("TokenPagination.page_size", maximum=5000),
        drop("CreateRecoveryCodeForIdentityBody.expires_in", "pattern"),
        add("UiText", level=INTEGER, seeAlso=array(ref("UiText"))),
    ],
    "influx": [
        optional("Bucket.retentionRules"),
        optional("CheckBase.orgID"),
        add("CheckBase", owner=ref("User")),
        update("BucketRetentionRules.everySeconds", minimum=-1),
        update("Bucket.description", type="object"),
        drop("Bucket.updatedAt", "format"),
        *either("Bucket.rp", TEXT, INTEGER),
        *either("Bucket.createdAt", TIME, TEXT),
        *retype("Bucket.labels", ["items"], array({"anyOf": [ref("Label"), TEXT]})),
        add("Label", usedBy=by_name(ref("Label"))),
        update("TaskStatusType", enum=["paused"]),
    ],
    "glean": [
        optional("Person.obfuscatedId"),
        optional("UserRoleSpecification.role"),
        update("Document.title", nullable=True),
        *retype(
            "Document.metadata", ["$ref"], {"allOf": [ref("DocumentMetadata")], "nullable": True}
        ),
        update("TextRange.startIndex", nullable=True),
        update("EventClassificationName", enum=["Lunch"]),
        *either("SearchResult.attachmentCount", INTEGER, TEXT),
        *either("Document.parentDocument", ref("Document"), TEXT),
        update("Document.docType", type="array", items=TEXT),
        add("Document", reviewedBy=ref("Person")),
    ],
    "36": KUBERNETES,
    "37": KUBERNETES,
}


def assert_only_corrections_differ(stock, ours):
    corrected = {name for name in stock if name.startswith("corrected_")}
    assert {name for name in corrected if not stock[name].startswith("raises")} == set()
    expected = stock | dict.fromkeys(corrected, "None")
    assert not (wrong := {n: o for n, o in ours.items() if o != expected[n]}), json.dumps(
        wrong, indent=1
    )
    # A use that is broken in itself would fail alike on both sides, and prove nothing.
    failing = {name for name in stock.keys() - corrected if stock[name].startswith("raises")}
    assert all(name.startswith(("a_neighbour", "another_")) for name in failing) and failing


def outcomes(done):
    return json.loads(done.expect(0).out)


@sdks(*OVERLAYS)
def test_corrections_hold_before_and_after_the_import_and_change_nothing_else(sdk):
    correct(*OVERLAYS[sdk.name]).expect(0, "corrected in place")
    program = PROGRAMS / "sdks", "kubernetes" if sdk.name.isdecimal() else sdk.name
    stock = outcomes(sdk.stock(*program, "never"))
    assert_only_corrections_differ(stock, outcomes(sdk.corrected(*program, "never")))
    assert_only_corrections_differ(stock, outcomes(sdk.importable(*program, "after")))


@sdks("kratos")
def test_the_package_is_clean_python_and_holds_on_the_oldest_python_and_pydantic(sdk):
    reason = 'A "reason" that is long, with \\ and """ in it. ' * 3
    correct(*OVERLAYS["kratos"], optional("Identity.id") | {"description": reason}).expect(0)
    for check in (["ruff", "check"], ["ruff", "format", "--check"], ["mypy", "--strict"]):
        spawn(sys.executable, "-m", *check, "generated/fixes", env={"PYTHONPATH": ""}).expect(0)
    shown = "from fixes.corrections import CORRECTIONS as C; print([c.reason for c in C])"
    sdk.importable("-S", "-c", shown).expect(0, repr(reason.strip()))
    # Only the SDK's pure Python is borrowed, so pydantic is the old interpreter's own.
    Path("borrowed").mkdir()
    for name in ("ory_kratos_client", "dateutil", "urllib3", "six.py"):
        Path("borrowed", name).symlink_to(sdk.folder / name)
    sdk.use("borrowed")
    oldest = tool("python-3.10") / "bin/python"
    stock, ours = (
        outcomes(sdk.importable(PROGRAMS / "sdks", "kratos", moment, python=oldest))
        for moment in ("never", "before")
    )
    assert_only_corrections_differ(stock, ours)
    run("drift", "--python", oldest, "--fail-on=safe").expect(0)


@sdks("kratos", "influx", "glean")
def test_a_field_that_is_made_optional_reads_null_and_its_neighbours_do_not(sdk, request):
    """Each round takes one field of every class. With --every-field, the rounds cover all."""
    chance = random.Random(sdk.name)
    required = {
        name: chance.sample(schema["required"], len(schema["required"]))
        for name, schema in sdk.schemas.items()
        if "required" in schema
    }
    rounds = max(map(len, required.values())) if request.config.getoption("--every-field") else 2
    program = PROGRAMS / "null_fields.py"
    stock = outcomes(sdk.stock(program, "upstream/fixes.json"))
    classes = json.loads(Path("upstream/fixes.json").read_text())["x-python-sdk"]["classes"]
    mended = 0
    for number in range(rounds):
        chosen = {f"{name}.{keys[number]}" for name, keys in required.items() if keys[number:]}
        correct(*map(optional, sorted(chosen))).expect(0)
        heirs = {
            f"{name}.{field.partition('.')[2]}"
            for name, facts in classes.items()
            for field in chosen
            if field.partition(".")[0] in facts.get("bases", ())
        }
        ours = outcomes(sdk.corrected(program, "upstream/fixes.json"))
        assert {field for field in chosen if not ours[field]} == set()
        assert {field for field in stock if ours[field] != stock[field]} <= chosen | heirs
        mended += sum(not stock[field] for field in chosen)
    assert mended > 50


@sdks("kratos")
@pytest.mark.parametrize(
    ("action", "words"),
    [
        (update("UiText", required=["context"]), "UiText.context makes a property required"),
        ({"target": at("UiText.context"), "remove": True}, "removes a property"),
        (update("UiText.text", maxLength=3), "refuses values that the SDK takes"),
        (update("UiText.text", enum=["a"]), "refuses values that the SDK takes"),
        ({"target": at("UiText.type") + ".enum[0]", "remove": True}, "refuses values"),
        (update("TokenPagination.page_size", maximum=5000, minimum=2), "refuses values"),
        (update("UiText.text", default="a"), "sets a default"),
        (update("UiText.text", readOnly=True), "readOnly"),
        (update("UiText.text", **{"not": TEXT}), "uses `not`"),
        (update("UiText.context", required=["a"]), "refuses values"),
        (drop("Identity.organization_id", "nullable"), "forbids null"),
        (update("UiText", additionalProperties=False), "the class as a whole"),
        (update("UiNodeAttributes", oneOf=[ref("UiText")]), "a union"),
        (update("CourierMessageType", nullable=True), "an enum class"),
        ({"target": "$.components.schemas", "update": {"New": TEXT}}, "adds a class"),
        ({"target": at("Version"), "remove": True}, "removes a class"),
        (
            {
                "target": "$.paths",
                "update": {"/a": {"get": {"responses": {"200": {"description": ""}}}}},
            },
            "not a model",
        ),
    ],
)
def test_a_change_that_cannot_be_made_in_place_fails_at_its_action(sdk, action, words):
    correct(optional("UiText.text"), action).expect(1, words, "Nothing was written")
    assert not Path("generated").exists()
    (line,) = run("regen", "--format=json").rows("problems", "line")
    assert line == run("regen", "--format=json").rows("actions", "line")[1]


@sdks("kratos")
def test_prose_needs_no_correction_and_a_template_can_be_replaced(sdk):
    correct(update("UiText.text", description="Better.", format="text")).expect(
        0, "0 classes", "changes nothing in the SDK"
    )
    sdk.importable("-c", "import fixes, ory_kratos_client; fixes.install()").expect(0)
    write("mine/corrections.py.jinja", "CORRECTIONS = []  # {{ corrections | length }}\n")
    correct(optional("UiText.text")).expect(0, "1 class corrected")
    run("regen", "--templates", "mine").expect(0)
    assert Path("generated/fixes/corrections.py").read_text() == "CORRECTIONS = []  # 1\n"
