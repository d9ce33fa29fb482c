"""Which member of a union a value becomes. The models and `check` choose the same."""

import pytest

from tests.support import INTEGER, TEXT, array, openapi, record, ref, run, write

XZ = TEXT | {"enum": ["x", "z"]}
YW = TEXT | {"enum": ["y", "w"]}
MAP = {"type": "object", "additionalProperties": TEXT}
NULLABLE = {"nullable": True}

# The member that wins, the member that loses, and the value.
CONTESTS = {
    "EnumsBeforeMissingFields": (record("r", e=YW, r=TEXT), record(e=XZ), {"e": "y"}),
    "EnumsBeforeUnknownKeys": (record(e=YW), record(e=XZ, a=TEXT), {"e": "y", "a": ""}),
    "FewerWrongEnums": (record(e=XZ), record(e=XZ, f=XZ), {"e": "y", "f": "y"}),
    "MissingFieldsBeforeUnknownKeys": (record(b=TEXT), record("r", a=TEXT, r=TEXT), {"a": ""}),
    "FewerMissingFields": (record("r", r=TEXT), record("r", "s", r=TEXT, s=TEXT), {}),
    "UnknownKeysBeforeMoreEnums": (record(e=TEXT, a=TEXT), record(e=XZ), {"e": "x", "a": ""}),
    "MoreEnums": (record(e=XZ), record(e=TEXT), {"e": "x"}),
    "NullableEnums": (record(e=XZ | NULLABLE), record(e=TEXT), {"e": "x"}),
    "MergedEnums": (record(e={"anyOf": [XZ, YW]}), record(e={"anyOf": [YW, TEXT]}), {"e": "y"}),
    "NullIsNoWrongEnum": (record(e=XZ, a=TEXT), record(e=TEXT), {"e": None, "a": ""}),
    "NullIsNotMissing": (record("r", r=TEXT | NULLABLE), record(b=TEXT), {"r": None}),
    "FractionsAreNoEnum": (
        record(n={"enum": [0.5]}, a=TEXT),
        record(n={"type": "number"}),
        {"n": 1.5, "a": ""},
    ),
}
# The same for the items of two lists.
LIST_CONTESTS = {
    "KnownKeys": (record(a=TEXT), record(b=TEXT), {"a": ""}),
    "UnknownKeysBeforeWrongEnums": (record(b=TEXT), record(e=XZ), {"e": "y"}),
    "Dates": (record(d=TEXT), record(d=TEXT | {"format": "date"}), {"d": "soon"}),
}


def tagged(word, **properties):
    return record("t", t=TEXT | {"enum": [word]}, **properties)


def chosen_by(**mapping):
    targets = {word: ref(name)["$ref"] for word, name in mapping.items()}
    return {"discriminator": {"propertyName": "t", "mapping": targets}}


SCHEMAS = {
    "Card": record(number=TEXT),
    "Bank": record(iban=TEXT),
    "Count": record(number=INTEGER),
    "Tie": {"anyOf": [ref("Bank"), ref("Card")]},
    "SecondTry": {"anyOf": [ref("Card"), ref("Count")]},
    "ClassOrMap": {"anyOf": [MAP, ref("Card")]},
    "Cat": tagged("cat"),
    "Dog": tagged("dog", bark=TEXT),
    "Pet": {"oneOf": [ref("Cat"), ref("Dog")]},
    "PetOrMap": {"oneOf": [ref("Cat"), ref("Dog"), MAP]},
    "Ping": record(t=TEXT) | chosen_by(x="Pong"),
    "Pong": record(t=TEXT) | chosen_by(x="Ping"),
    "Untyped": {"properties": {"t": TEXT}} | chosen_by(card="Typed"),
    "Typed": {"allOf": [ref("Untyped"), record(a=TEXT)]},
    "Shared": record(t=TEXT, id=TEXT) | chosen_by(card="Apart"),
    "Apart": record(number=TEXT),
    "Tree": array({"oneOf": [ref("Tree"), TEXT]}) | NULLABLE,
    "Forest": array(ref("Forest")),
    "PaysByCard": record(pay=ref("Card"), size=XZ),
    "PaysByBank": record(pay=ref("Bank"), size=YW),
    "Payer": {"anyOf": [ref("PaysByCard"), ref("PaysByBank")]},
    "Holder": record(untyped=ref("Untyped"), tree=ref("Tree"), forest=ref("Forest")),
}
for name, (winner, loser, _) in CONTESTS.items():
    # Every member refuses `bad`, so that the ranking alone decides.
    for role, member in (("Winner", winner), ("Loser", loser)):
        SCHEMAS[name + role] = member | {"properties": member["properties"] | {"bad": INTEGER}}
    SCHEMAS[name] = {"anyOf": [ref(f"{name}Loser"), ref(f"{name}Winner")]}
for name, (winner, loser, _) in LIST_CONTESTS.items():
    SCHEMAS[f"{name}Winner"] = winner
    SCHEMAS[f"{name}Loser"] = loser
    SCHEMAS[name] = record(v={"anyOf": [array(ref(f"{name}Loser")), array(ref(f"{name}Winner"))]})


@pytest.fixture
def style():
    """Both styles run the same code here."""
    return "plain"


@pytest.fixture
def api(models):
    return models(SCHEMAS)


def findings(schema, payload, *keys):
    spec = write("spec.json", openapi(SCHEMAS))
    done = run(
        "check", write("a.json", payload), "--spec", spec, "--schema", schema, "--format=json"
    )
    return done.rows("findings", *keys)


@pytest.mark.parametrize("name", CONTESTS)
def test_the_closest_class_is_tried_first(api, name):
    value = CONTESTS[name][2] | {"bad": "x"}
    union = api.model_for(name)
    assert union.from_wire(value, strict=False).__schema__ == f"{name}Winner"
    with pytest.raises(api.ModelError) as caught:
        union.from_wire(value)
    assert caught.value.schema == f"{name}Winner"
    assert set(findings(name, value, "schema")) == {f"{name}Winner"}


@pytest.mark.parametrize("name", LIST_CONTESTS)
def test_the_list_that_a_program_could_have_set_is_tried_first(api, name):
    value = {"v": [LIST_CONTESTS[name][2]]}
    assert api.model_for(name).from_wire(value).v[0].__schema__ == f"{name}Winner"


@pytest.mark.parametrize("name", ["UnknownKeysBeforeWrongEnums", "Dates"])
def test_check_reports_on_the_items_of_that_list(name):
    value = {"v": [LIST_CONTESTS[name][2] | {"new": 1}]}
    assert set(findings(name, value, "schema")) == {f"{name}Winner"}


@pytest.mark.parametrize(
    ("union", "value", "chosen", "faults"),
    [
        ("Tie", {"new": 1}, "Bank", [("unknown-property", "Bank")]),
        ("SecondTry", {"number": 1, "new": 1}, "Count", [("unknown-property", "Count")]),
        ("ClassOrMap", {}, "Card", []),
        ("ClassOrMap", {"number": "1", "new": "1"}, "Card", []),
        ("ClassOrMap", {"new": "1"}, "dict", []),
        ("ClassOrMap", {"new": 1}, "Card", [("unknown-property", "Card")]),
        ("Pet", {"t": "cat", "bark": ""}, "Cat", [("unknown-property", "Cat")]),
        ("Pet", {"t": "bird"}, "UnknownVariant", [("not-in-enum", None)]),
        ("PetOrMap", {"t": "bird"}, "dict", []),
        ("Ping", {"t": "x", "new": 1}, "Ping", [("unknown-property", "Ping")]),
    ],
)
def test_a_value_becomes_the_first_member_that_reads_it(api, union, value, chosen, faults):
    assert type(api.model_for(union).from_wire(value)).__name__ == chosen
    assert findings(union, value, "id", "schema") == faults


@pytest.mark.parametrize(
    ("value", "paths"),
    [
        ({"pay": {"iban": "1"}}, []),
        ({"pay": {"iban": "1", "number": "1"}}, []),
        ({"pay": {"iban": "1", "new": "1"}}, ["pay.new"]),
        ({"size": "q"}, ["size"]),
    ],
)
def test_check_does_not_report_what_another_member_accepts(value, paths):
    assert findings("Payer", value, "path") == paths


@pytest.mark.parametrize(
    ("value", "is_read"),
    [
        ({"untyped": "text"}, True),
        ({"tree": [None, ["a", None]]}, True),
        ({"forest": [[], [[]]]}, True),
        ({"forest": [None]}, False),
    ],
)
def test_variants_and_recursion_keep_what_their_schema_allows(api, value, is_read):
    for make in (api.Holder.from_wire, api.Holder.from_dict):
        if is_read:
            assert make(value).to_wire() == value
        else:
            with pytest.raises(api.ModelError):
                make(value)
    assert (findings("Holder", value, "id") == []) == is_read


def test_a_variant_is_taken_for_its_base_and_another_class_is_not(api):
    variant = api.Apart(number="1")
    assert api.Shared.from_dict(variant) is variant
    with pytest.raises(api.ModelError, match="expected Shared or a dict"):
        api.Shared.from_dict(api.Bank())


def test_a_program_may_not_give_a_tag_that_no_member_has(api):
    with pytest.raises(api.ModelError, match="`t` is not one of 'cat', 'dog'"):
        api.Pet.from_dict({"t": "bird"})


def test_a_dict_may_have_the_keys_of_several_members_but_no_others(api):
    both = {"iban": "1", "number": "2"}
    assert api.Tie.from_dict(both).to_wire() == both
    with pytest.raises(api.ModelError, match="unknown key"):
        api.Tie.from_dict(both | {"new": "3"})


def test_a_lenient_read_keeps_what_no_member_fits(api):
    assert api.Tie.from_wire([1], strict=False) == [1]
    assert type(api.SecondTry.from_wire({"number": 1}, strict=False)) is api.Count
    with pytest.raises(api.ModelError, match="for Bank or an object for Card, got a list"):
        api.Tie.from_wire([1])


@pytest.mark.parametrize(
    ("union", "value", "paths"),
    [
        ("Pet", {"t": "REDACTED", "bark": ""}, []),
        ("Pet", {"t": "REDACTED", "new": ""}, ["new"]),
        ("Pet", {"t": "REDACTED", "bark": 1}, []),
        ("Untyped", {"t": "REDACTED", "a": ""}, []),
        ("Untyped", {"t": "other", "a": ""}, ["a"]),
    ],
)
def test_with_a_masked_tag_check_reports_only_what_holds_for_every_member(union, value, paths):
    assert findings(union, value, "path") == paths
