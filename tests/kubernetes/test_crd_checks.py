"""An overlay cannot make a CRD into one that an API server refuses. A real server is the judge."""

from copy import deepcopy

import pytest

from specfix.document import to_jsonpath, value_at
from specfix.kubernetes.crd_rules.checks import crd_faults
from specfix.spec.dialects import crds_in
from tests.support import INTEGER, TEXT, array, overlay, read, record, run, write

EMBEDDED = "x-kubernetes-embedded-resource"
LIST_KEYS = "x-kubernetes-list-map-keys"
LIST_TYPE = "x-kubernetes-list-type"
MAP_TYPE = "x-kubernetes-map-type"
PRESERVE = "x-kubernetes-preserve-unknown-fields"
RULES = "x-kubernetes-validations"
OBJECT = {"type": "object"}
FREE = {PRESERVE: True}
PORT = {"x-kubernetes-int-or-string": True}
EITHER = {"anyOf": [INTEGER, TEXT]}
PAIR = record(a=TEXT, b=INTEGER)
RESOURCE = OBJECT | FREE | {EMBEDDED: True}
NUMBER = {"type": "number"}
COLUMN_TYPES = ("integer", "number", "string", "boolean", "date")
REASONS = ("Invalid", "Forbidden", "Required", "Duplicate")
NULLABLE = {"nullable": True}
COLUMN = {"name": "Age", "type": "date", "jsonPath": ".metadata.creationTimestamp"}

VERSION = ("spec", "versions", 0)
ROOT = (*VERSION, "schema", "openAPIV3Schema")
V1 = {"name": "v1", "served": True, "storage": True}
V1["schema"] = {"openAPIV3Schema": record(spec=record(field=TEXT))}
UPSTREAM = {
    "apiVersion": "apiextensions.k8s.io/v1",
    "kind": "CustomResourceDefinition",
    "metadata": {"name": "trials.checks.example.org"},
    "spec": {
        "group": "checks.example.org",
        "scope": "Namespaced",
        "names": {"kind": "Trial", "plural": "trials"},
        "versions": [V1],
    },
}


# An edit is a location and the keys to set there.
def field(schema, name="field"):
    return (*ROOT, "properties", "spec", "properties"), {name: schema}


def root(keywords):
    return ROOT, keywords


def top(**properties):
    return (*ROOT, "properties"), properties


def with_status(keywords):
    schema = {"openAPIV3Schema": PAIR | keywords}
    return VERSION, {"subresources": {"status": {}}, "schema": schema}


def map_of(values):
    return OBJECT | {"additionalProperties": values}


def listed(kind, items, *keys):
    return field(array(items) | {LIST_TYPE: kind} | ({LIST_KEYS: list(keys)} if keys else {}))


def default(value, schema):
    return field(schema | {"default": value})


def pattern(text):
    return field(TEXT | {"pattern": text})


def ruled(schema, rule, **more):
    return schema | {RULES: [{"rule": rule, **more}]}


def rule(text, schema=PAIR, **more):
    return field(ruled(schema, text, **more))


# Each group is a part of the message, and the edits that draw it.
REFUSED = {
    "cannot use `": [
        *(field(TEXT | {key: "a"}) for key in ("const", "$schema", "id", "x-note", "maxlength")),
        *(field(TEXT | {key: True}) for key in ("readOnly", "deprecated", "additionalItems")),
        *(field(PAIR | {key: {"a": {}}}) for key in ("definitions", "patternProperties")),
        field(PAIR | {"dependencies": {"a": ["b"]}}),
        field(array(TEXT | {"$ref": "#/spec"})),
        field(TEXT | {"externalDocs": {"link": "a"}}),
        rule("true", mesage="a"),
        *(field(TEXT | {key: [{"const": 1}]}) for key in ("allOf", "oneOf", "anyOf")),
        field(TEXT | {"not": {"const": 1}}),
    ],
    "` must be ": [
        *(field(TEXT | {key: "1"}) for key in ("maxLength", "minimum", "nullable", "enum", "not")),
        *(field(PAIR | {key: [1]}) for key in ("required", "allOf", "properties", RULES)),
        *(field({"type": kind}) for kind in ("null", "text", ["string"])),
        field(INTEGER | {"exclusiveMinimum": 0}),
        field(TEXT | {"maxLength": 1.5}),
        field(map_of("string")),
        field(array([TEXT])),
        field(INTEGER | {"maximum": True}),
        field(TEXT | {"description": 1}),
        field(TEXT | {"externalDocs": {"url": 1}}),
        rule("true", optionalOldSelf="yes"),
    ],
    "A schema must be an object": [field(True)],
    "needs a `type`": [
        field({}),
        field(array({})),
        field(map_of({})),
        field(None),
        *(field({}, name) for name in ("not", "oneOf", "anyOf", "externalDocs", "default")),
    ],
    "needs `items`": [field({"type": "array"}), field({"type": "array"}, "not"), field(array(1))],
    "cannot set `uniqueItems`": [
        field(array(TEXT) | {"uniqueItems": True}),
        field(array(TEXT) | {"allOf": [{"uniqueItems": True}]}),
    ],
    "cannot stand beside": [
        *(field(PAIR | {"additionalProperties": values}) for values in (False, TEXT)),
        field(PORT | FREE),
        field(PORT | PAIR | {EMBEDDED: True}),
    ],
    "must be true or absent": [field(PAIR | {PRESERVE: False})],
    "cannot stand within": [
        *(field(TEXT | {"allOf": [{key: "a"}]}) for key in ("title", "description", "default")),
        *(field(PAIR | {"oneOf": [branch]}) for branch in (OBJECT, NULLABLE, FREE, PORT)),
        *(field(PAIR | {"anyOf": [{key: "atomic"}]}) for key in (LIST_TYPE, MAP_TYPE)),
        *(field(PAIR | {"not": branch}) for branch in ({EMBEDDED: True}, {LIST_KEYS: ["a"]})),
        *(field(OBJECT | {"not": {"additionalProperties": values}}) for values in (True, {})),
        field(PAIR | {"allOf": [ruled({}, "true")]}),
        field(PAIR | {"not": {"anyOf": [{"properties": {"a": TEXT}}]}}),
        field(record(metadata=TEXT) | {"not": {"properties": {"metadata": {}}}}),
        field(PORT | {"anyOf": [TEXT, INTEGER]}),
        field(PORT | {"oneOf": [INTEGER, TEXT]}),
        field(PORT | {"anyOf": [INTEGER | {"minimum": 1}, TEXT]}),
        field(PORT | {"allOf": [{}, EITHER]}),
    ],
    "declared outside": [
        root({"anyOf": [{"properties": {"other": {}}}]}),
        root({"not": {"properties": {"spec": {"allOf": [{"properties": {"other": {}}}]}}}}),
        root({"allOf": [{"properties": {"spec": {"items": {}}}}]}),
    ],
    "The root": [
        root(TEXT),
        root(NULLABLE),
        with_status({"anyOf": [{"required": ["a"]}]}),
        with_status({"minProperties": 1}),
        with_status({"default": {}}),
        with_status({MAP_TYPE: "atomic"}),
        *(with_status({key: [{"required": ["a"]}]}) for key in ("allOf", "oneOf")),
        *(with_status({key: True}) for key in (EMBEDDED, *PORT)),
        with_status({"not": {"required": ["a"]}}),
        with_status({"enum": [{}]}),
        with_status({"maxProperties": 9}),
    ],
    "can describe only": [
        top(metadata=record(labels=map_of(TEXT))),
        top(metadata=OBJECT | {"description": "a"}),
        top(metadata=record("name", name=TEXT)),
    ],
    "resource": [
        root({"additionalProperties": True}),
        top(kind=INTEGER),
        top(metadata=TEXT),
        top(kind=TEXT | {"default": "Trial"}),
        top(metadata=record(name=TEXT | {"default": "a"})),
        field(OBJECT | {EMBEDDED: True}),
        field(FREE | {EMBEDDED: True}),
        field(RESOURCE | {"additionalProperties": TEXT}),
        field(RESOURCE | record(apiVersion=INTEGER)),
        field(RESOURCE | record(metadata=RESOURCE)),
        field(RESOURCE | record(metadata=record(labels=map_of(TEXT | {"default": "a"})))),
    ],
    "The list key": [
        listed("map", PAIR, "a"),
        listed("map", PAIR, "c"),
        listed("map", record("a", a=TEXT), "a", "a"),
        *(listed("map", record("a", a=key), "a") for key in (TEXT | NULLABLE, PAIR, array(TEXT))),
    ],
    "of the type": [
        listed("map", PAIR),
        listed("map", TEXT, "a"),
        listed("map", record("a", a=TEXT) | NULLABLE, "a"),
        listed("set", TEXT | NULLABLE),
    ],
    "in a set": [listed("set", PAIR), listed("set", array(TEXT) | {LIST_TYPE: "set"})],
    "needs the": [
        field(TEXT | {LIST_TYPE: "atomic"}),
        field(TEXT | {MAP_TYPE: "atomic"}),
        listed("atomic", record("a", a=TEXT), "a"),
    ],
    "must be one of": [
        listed("bag", TEXT),
        field(PAIR | {MAP_TYPE: "set"}),
        rule("true", reason="Wrong"),
        (VERSION, {"additionalPrinterColumns": [COLUMN | OBJECT]}),
    ],
    "The default": [
        *(default(value, INTEGER) for value in ("1", True, 1.5)),
        default([None], array(TEXT)),
        default("c", TEXT | {"enum": ["a", "b"]}),
        default("abc", TEXT | {"maxLength": 2}),
        default([], array(TEXT) | {"minItems": 1}),
        default("B", TEXT | {"pattern": "^[a-z]{1,3}$"}),
        default(0, INTEGER | {"minimum": 1}),
        default(1, INTEGER | {"maximum": 1, "exclusiveMaximum": True}),
        default(3, INTEGER | {"multipleOf": 2}),
        default({"a": 1}, map_of(TEXT)),
        default({"a": 1}, map_of(False)),
        default({}, record("a", a=TEXT)),
        default({}, record("a", a=TEXT | {"default": "a"})),
        default({}, PAIR | {"oneOf": [{"required": ["a"]}, {"required": ["b"]}]}),
        default("a", TEXT | {"allOf": [{"minLength": 2}]}),
        default({"kind": "Pod"}, RESOURCE),
        default({"apiVersion": "v1"}, RESOURCE),
        *(default(1, schema) for schema in (PAIR, array(TEXT), TEXT, {"type": "boolean"})),
        default("1", NUMBER | {"format": "double"}),
        default({}, TEXT | {"format": "date"}),
        default("a", TEXT | {"minLength": 2}),
        default(["a", "b"], array(TEXT) | {"maxItems": 1}),
        default({}, PAIR | {"minProperties": 1}),
        default({"a": "a", "b": 1}, PAIR | {"maxProperties": 1}),
        default(2, INTEGER | {"maximum": 1}),
        default(1, INTEGER | {"minimum": 1, "exclusiveMinimum": True}),
        default(1.25, NUMBER | {"minimum": 1.5}),
        default(0, NUMBER | {"minimum": 1.5}),
        default(3, NUMBER | {"maximum": 1.5}),
        default(1.5, NUMBER | {"enum": [1.25, 3]}),
        default(65, PORT | {"enum": ["AB"]}),
        default("a", TEXT | {"anyOf": [{"minLength": 2}, {"pattern": "b"}]}),
        default("é", TEXT | {"pattern": "a"}),
        default("a", TEXT | {"pattern": r"\s"}),
    ],
    "does not declare": [
        default({"c": 1}, PAIR),
        default([{"c": 1}], array(PAIR)),
        default({"a": {"c": 1}}, record(a=PAIR) | FREE),
        default({"a": {"c": 1}}, map_of(True)),
    ],
    "Go cannot compile": [
        *map(pattern, ("^(?!a)", "a(?=b)", "(?<=a)b", "(?<!a)b", "(?>a)", "(?x)a", r"(a)\1")),
        *map(pattern, (r"a\Z", r"\u0041", r"[\b]", "a++", "a{2}{3}", "*a", "a|+", "a{2,1}")),
        *map(pattern, ("a{1001}", "(a{1,63}b){1,127}", "(a", "a)", "[a", "[]", "a\\", "[z-a]")),
        pattern(r"[a-\d]"),
        *map(pattern, (r"[a-\q]", "(+a)", "(a{501,}){2}", "(a{501}|b){2}", "((a{11}){10}){10}")),
        field(TEXT | {"not": {"pattern": "(?!a)"}}),
    ],
    "which is no property": [
        *map(rule, ("self.c == 1", "has(self.c)", "self.?c.hasValue()", "self.b == oldSelf.c")),
        rule("self.a.c == 1", record(a=PAIR)),
        rule("self.c == 1", PAIR | FREE),
        rule("self.a.c == 1"),
        rule("true", messageExpression="self.c"),
        root(ruled({}, "has(self.spec.gone)")),
    ],
    "rule": [
        rule(" "),
        rule("true &&\ntrue"),
        rule("true &&\ntrue", messageExpression="'a'"),
        *(rule("true", **{key: " "}) for key in ("message", "messageExpression", "fieldPath")),
        rule("true", message="a\nb"),
        rule("true", optionalOldSelf=True),
        field(array(ruled(INTEGER, "self == oldSelf")) | {"maxItems": 3}),
    ],
    "version": [
        (VERSION, {"storage": False}),
        (VERSION, {"name": "V1"}),
        (VERSION, {"name": "v" * 64}),
        (("spec",), {"versions": [V1, V1 | {"name": "v2"}]}),
        (VERSION, {"schema": {}}),
        (("spec",), {"versions": [V1, V1 | {"storage": False}]}),
    ],
    "column": [
        (VERSION, {"additionalPrinterColumns": [COLUMN | {"jsonPath": "spec"}]}),
        (VERSION, {"additionalPrinterColumns": [COLUMN | {"name": ""}]}),
    ],
    "A CRD needs `spec.": [(("spec",), {"group": ""}), (("spec", "names"), {"kind": ""})],
    "must be its plural": [(("spec", "names"), {"plural": "others"})],
    "`scope`": [(("spec",), {"scope": "Global"})],
    "cannot be true": [(("spec",), {"preserveUnknownFields": True})],
}
ACCEPTED = [
    *(field(TEXT, name) for name in ("not", "oneOf", "$ref", "properties", "metadata")),
    field(TEXT | {"description": None, "enum": [], "uniqueItems": False, "definitions": {}}),
    field(TEXT | {"example": {"const": 1}, "externalDocs": {"url": "a"}, "format": "unheard-of"}),
    field(array(record(a=TEXT | {"readOnly": True}))),
    field(map_of(TEXT | {"x-note": "a"})),
    field(PAIR | {"additionalProperties": True}),
    field(map_of(False) | {"properties": {}}),
    field(FREE),
    field(PORT | EITHER),
    field(PORT | {"allOf": [EITHER, {"maxLength": 3}]}),
    field(TEXT | EITHER),
    field(PAIR | {"oneOf": [{"required": ["a"], "nullable": False, "description": ""}]}),
    field(OBJECT | {"not": {"additionalProperties": False}}),
    field(PAIR | {"anyOf": [{"properties": {"other": {"minLength": 1}}}]}),
    root({"anyOf": [{"properties": {"spec": {"required": ["field"]}}}]}),
    with_status(FREE | {"required": ["a"], "description": "a"}),
    top(kind=TEXT, metadata=record(name=TEXT | {"maxLength": 9}, generateName=TEXT)),
    field(RESOURCE | record(metadata=record(labels=map_of(TEXT)), kind=TEXT | {"default": "Pod"})),
    listed("map", record("a", a=PORT, b=INTEGER | {"default": 0}), "a", "b"),
    listed("set", PAIR | {MAP_TYPE: "atomic"}),
    listed("set", array(TEXT)),
    default(None, TEXT),
    default(True, PORT),
    default(1.0, INTEGER),
    default(1, {"type": "number", "enum": [1.0]}),
    default("é", TEXT | {"maxLength": 1, "pattern": r"^\pL$"}),
    default("a", TEXT | {"pattern": "^[[:alpha:]]$"}),
    default([None], array(TEXT | NULLABLE)),
    default({"c": {"d": 1}}, PAIR | FREE),
    default([{"c": 1}], array(PAIR) | FREE),
    default({"apiVersion": "v1", "kind": "Pod"}, PAIR | {EMBEDDED: True}),
    field(map_of(INTEGER | {"default": "unchecked"})),
    *map(pattern, (r"\(?!a\)", "[(?=]", r"\Q(?!\E", r"\\1", r"\101\x{41}\z", r"[\w-.]", "[]a]")),
    *map(pattern, ("(?i)a+?", "(?P<n>a)(?<m>b)", "a{,2}{", "^*", "(a{10}){100}", "[^][:word:]-]")),
    *map(rule, ("self.a != 'self.c' // self.d", "self.a.size() > self.b", 'self.a != r"\\"')),
    rule("[{'c': 1}].all(self, self.c == 1)"),
    rule("self.c == 1", map_of(INTEGER)),
    rule("self.a__dash__b == self.__if__", record(**{"a-b": INTEGER, "if": INTEGER})),
    rule("self.self.c == 1", record(self=record(c=INTEGER))),
    rule("self.kind != self.metadata.name", RESOURCE),
    rule("oldSelf.hasValue()", optionalOldSelf=True),
    rule("true &&\ntrue", message="a"),
    rule("true\n"),
    root(ruled({}, "self.metadata.name != self.apiVersion")),
    listed("map", ruled(record("a", a=INTEGER), "self.a == oldSelf.a"), "a"),
    (VERSION, {"additionalPrinterColumns": [COLUMN | {"type": kind} for kind in COLUMN_TYPES]}),
    (VERSION, {"name": "v" * 63}),
    (("spec",), {"scope": "Cluster", "preserveUnknownFields": False}),
    field(PAIR | {MAP_TYPE: "granular", "title": "a", "id": ""}),
    field(PORT | {"anyOf": [INTEGER | {"example": 1}, TEXT | {"externalDocs": {"url": "a"}}]}),
    field(RESOURCE | record(metadata=record(name=TEXT | {"default": "a"}))),
    *(rule("true", reason=f"FieldValue{reason}") for reason in REASONS),
    rule("self.a__dot__b == self.a__slash__b", record(**{"a.b": INTEGER, "a/b": INTEGER})),
    rule("self.a__underscores__b == 1", record(a__b=INTEGER)),
    rule("self.a.kind == self.a.apiVersion", record(a=RESOURCE)),
    rule("self.a.b == 1", record(a=PORT)),
    rule("self == oldSelf"),
    *map(pattern, ("a{1000}", "a{2,2}", "(a{500}){2}b{500}", "((a{500}){0}){3}", "[a-a]", "a|b*")),
    pattern(r"\A\a\f\n\r\t\v\0\d\D\s\S\w\W\b\B[\a\f\n\r\t\v\0\d\D\s\S\w\W]"),
    default("ab", TEXT | {"minLength": 2, "maxLength": 2, "pattern": "b", "enum": ["a", "ab"]}),
    default(4, INTEGER | {"minimum": 4, "maximum": 4, "multipleOf": 2}),
    default("a", TEXT | {"anyOf": [{"minLength": 2}, {"pattern": "a"}]}),
    default({"a": 1}, map_of(INTEGER)),
    # The server takes these, though JSON Schema would not.
    default(1.000000000001, INTEGER),
    default(1, NUMBER | {"minimum": 1.5}),
    default(1.5, NUMBER | {"enum": [1]}),
    default(65, PORT | {"enum": ["A"]}),
    default(["a"], TEXT | {"format": "date"}),
    default("\v", TEXT | {"pattern": r"\S"}),
    default("\xa0", TEXT | {"pattern": r"\S"}),
    default("a.", TEXT | {"pattern": r"^\Qa.\E$"}),
]
ROWS = [(part, edit) for part, edits in REFUSED.items() for edit in edits]
ROWS += [(None, edit) for edit in ACCEPTED]


def edited(location, keys):
    crd = deepcopy(UPSTREAM)
    value_at(crd, location).update(deepcopy(keys))
    return crd


def regen(location, keys, upstream=UPSTREAM):
    # An update merges, so what it replaces goes first.
    replaced = [key for key in keys if key in value_at(upstream, location)]
    actions = [{"target": to_jsonpath((*location, key)), "remove": True} for key in replaced]
    write("fix.json", overlay(*actions, {"target": to_jsonpath(location), "update": keys}))
    spec = write("crd.json", upstream)
    return run("regen", "--spec", spec, "--overlay", "fix.json", "--out", "api")


@pytest.mark.parametrize(("part", "edit"), ROWS)
def test_an_edit_has_its_fault_or_none(part, edit):
    messages = [message for _, message in crd_faults((), edited(*edit))]
    assert any(part in message for message in messages) if part else not messages, messages


@pytest.mark.parametrize(("part", "edit"), ROWS[::20])
def test_an_edit_is_stopped_only_if_a_server_would_refuse_it(part, edit):
    if part is None:
        assert "invalid" not in regen(*edit).expect(0).err
    else:
        regen(*edit).expect(1, "makes the spec invalid", part)


@pytest.mark.server
def test_a_real_server_gives_each_edit_the_same_verdict(cluster):
    disagreements = []
    for _, edit in ROWS:
        reply = cluster("1.34.3").request(
            "POST",
            "/apis/apiextensions.k8s.io/v1/customresourcedefinitions",
            # kubectl asks for strict validation too.
            params={"dryRun": "All", "fieldValidation": "Strict"},
            json=edited(*edit),
        )
        assert reply.status_code in (201, 400, 422), reply.text
        if bool(faults := list(crd_faults((), edited(*edit)))) == reply.ok:
            disagreements.append((edit[1], faults, reply.json().get("message")))
    assert not disagreements


FIELD = (*ROOT, "properties", "spec", "properties", "field")


@pytest.mark.parametrize(
    ("edit", "location", "message"),
    [
        ((("spec",), {"scope": "Global"}), ("spec", "scope"), "must be Namespaced or Cluster"),
        (field(array(TEXT | {"id": "a"})), (*FIELD, "items"), "cannot use `id`"),
        (field(TEXT | {"not": {"anyOf": [{}, TEXT]}}), (*FIELD, "not", "anyOf", 1), "`type`"),
        (
            default([{"b": "1"}], array(PAIR)),
            FIELD,
            "The default at /0/b must have the type integer",
        ),
        (default([{"c": 1}], array(PAIR)), FIELD, "The default has /0/c,"),
    ],
)
def test_a_fault_has_its_place(edit, location, message):
    (fault,) = crd_faults((3,), edited(*edit))
    assert fault[0] == (3, *location) and message in fault[1]


def test_a_fault_that_upstream_has_only_warns():
    upstream = edited(*pattern("(?!a)"))
    regen(*field(TEXT, "other"), upstream).expect(0, "Upstream is invalid", "uses `(?!`")


def test_removing_a_property_that_a_rule_uses_is_stopped():
    location, keys = rule("self.b > 0")
    target = to_jsonpath((*location, "field", "properties", "b"))
    write("fix.json", overlay({"target": target, "remove": True}))
    spec = write("crd.json", edited(location, keys))
    run("regen", "--spec", spec, "--overlay", "fix.json", "--out", "api").expect(1, "`self.b`")


def test_a_count_may_be_written_as_a_float_since_kubectl_sends_it_whole():
    assert not list(crd_faults((), edited(*field(TEXT | {"maxLength": 2.0}))))


def test_a_v1beta1_crd_need_not_be_structural():
    legacy = edited(*field({})) | {"apiVersion": "apiextensions.k8s.io/v1beta1"}
    assert not list(crd_faults((), legacy))


def test_published_crds_have_no_fault(corpus):
    crds = [crd for file in (corpus / "crds").glob("*.yaml") for crd in crds_in(read(file))]
    assert crds and not [fault for crd in crds for fault in crd_faults(*crd)]


def slots_in(value):
    if isinstance(value, dict | list):
        for key in list(value) if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from slots_in(value[key])


def test_a_value_of_the_wrong_type_never_raises():
    crds = [edited(*edit) for _, edit in ROWS]
    slots = {
        (str(key), repr(holder[key])): (crd, holder, key)
        for crd in crds
        for holder, key in slots_in(crd)
        if len(repr(holder[key])) < 80
    }
    for crd, holder, key in [*slots.values(), *((crds[0], *slot) for slot in slots_in(crds[0]))]:
        saved = holder[key]
        for holder[key] in (None, True, 10**400, float("inf"), "a", [], [[]], [None], {"a": []}):
            list(crd_faults((), crd))
        holder[key] = saved
