"""Seeded random values, schemas, and instances of those schemas."""

from hypothesis import strategies as st

from tests.support import array, record, ref

json_values = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats(allow_nan=False, allow_infinity=False)
    | st.text(),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=5), inner, max_size=3)
    ),
    max_leaves=8,
)

NAMES = (
    *("name", "podName", "pod_name", "class", "from", "self", "date", "list", "str", "schema"),
    *(
        "copy",
        "to_wire",
        "2fa",
        "größe",
        "名前",
        "$ref",
        "a.b",
        "a-b",
        "_id",
        "Name",
        "model_config",
    ),
)
_SCALARS = (
    ({"type": "string"}, ["", "text", "2024-01-31"]),
    ({"type": "integer"}, [0, -1, 2**64 + 1]),
    ({"type": "number"}, [1, 1.0, 0.25]),
    ({"type": "boolean"}, [True, False]),
    ({"type": "string", "enum": ["on", "off"]}, ["on", "off"]),
    ({"type": "string", "format": "date"}, ["2024-02-29"]),
    ({"type": "string", "format": "byte"}, ["AAE="]),
    (
        {"type": "string", "format": "date-time"},
        ["2024-01-31T12:00:00Z", "2024-01-31t12:00:00.123456789+05:30", "2016-12-31T23:59:60Z"],
    ),
    ({}, [1, "x", {"a": [None]}, []]),
)


def random_schemas(random, count=5):
    names = [f"S{number}" for number in range(count)]
    return {name: _record(random, names, depth=0) for name in names}


def _record(random, names, depth):
    properties = {
        key: _schema(random, names, depth + 1) for key in random.sample(NAMES, random.randint(1, 5))
    }
    # A required reference could call for an endless instance.
    required = [
        k for k, each in properties.items() if "'#/" not in str(each) and random.random() < 0.4
    ]
    return {"type": "object", "properties": properties} | (
        {"required": required} if required else {}
    )


def _schema(random, names, depth):
    kind = random.choice(
        ["scalar"] * 4 + ["ref", "list", "map", "record", "union", "nullable"] * (depth < 3)
    )
    if kind == "scalar":
        return dict(random.choice(_SCALARS)[0])
    if kind == "ref":
        return ref(random.choice(names))
    if kind == "record":
        return _record(random, names, depth)
    inner = _schema(random, names, depth + 1)
    if kind == "union":
        return {"anyOf": [inner, _schema(random, names, depth + 1)]}
    if kind == "nullable":
        return {"anyOf": [inner, {"type": "null"}]}
    return array(inner) if kind == "list" else {"type": "object", "additionalProperties": inner}


def random_instance(random, schema, schemas, depth=0):
    def of(inner):
        return random_instance(random, inner, schemas, depth + 1)

    if "$ref" in schema:
        return of(schemas[schema["$ref"].rpartition("/")[2]])
    if "anyOf" in schema:
        return of(random.choice(schema["anyOf"]))
    size = random.randint(0, 2 if depth < 6 else 0)
    if "items" in schema:
        return [of(schema["items"]) for _ in range(size)]
    if "additionalProperties" in schema:
        return {f"key_{n}": of(schema["additionalProperties"]) for n in range(size)}
    if "properties" not in schema:
        return random.choice(next((values for s, values in _SCALARS if s == schema), [None]))
    instance = {"unheardOf": {"x": [1, None]}} if random.random() < 0.2 else {}
    for key, inner in schema["properties"].items():
        if key in schema.get("required", ()) or (size and random.random() < 0.7):
            instance[key] = of(inner)
        elif random.random() < 0.2:
            instance[key] = None
    return instance


TAG_SCHEMAS = {
    "text": lambda tag: {"type": "string"},
    "const": lambda tag: {"const": tag},
    "two values": lambda tag: {"type": "string", "enum": [tag, tag.upper()]},
    "nullable": lambda tag: {"type": ["string", "null"], "enum": [tag, None]},
    "or null": lambda tag: {"anyOf": [{"const": tag}, {"type": "null"}]},
}
UNION_WAYS = ("enums", "declared", "partly", "parent", "parent and child")
_FIELD_TYPES = {"string": "text", "integer": 1, "boolean": True}


def random_union(random, way, tag):
    """Schemas in which `Holder.it` is one of A, B and C, told apart in some way or in none."""
    tag_schema, is_required = TAG_SCHEMAS[tag], random.random() < 0.7
    schemas = {}
    for name in "ABC":
        fields = {key: {"type": random.choice([*_FIELD_TYPES])} for key in random.sample("xyz", 2)}
        required = [key for key in fields if random.random() < 0.6] + ["kind"] * is_required
        schemas[name] = record(*required, kind=tag_schema(name.lower()), **fields)
    mapping = {name.lower(): ref(name)["$ref"] for name in "ABC"}
    declared = {"discriminator": {"propertyName": "kind", "mapping": mapping}}
    members = [ref(name) for name in "ABC"]
    if way.startswith("parent"):
        schemas = {name: {"allOf": [ref("Base"), each]} for name, each in schemas.items()}
        schemas["Base"] = record(kind={"type": ["string", "null"]}) | declared
    union = {
        "enums": {"oneOf": members},
        "declared": {"oneOf": members, **declared},
        "partly": {"anyOf": [{"oneOf": members[:2], **declared}, members[2]]},
        "parent": ref("Base"),
        "parent and child": {"anyOf": [ref("Base"), members[0]]},
    }[way]
    return schemas | {"Holder": record(it=union)}


def random_member(random):
    """An object that may or may not fit a `random_union`."""
    values = {key: random.choice([*_FIELD_TYPES.values()]) for key in "xyz"}
    values["kind"] = random.choice(["a", "b", "c", "a", "b", "c", "B", "new", None])
    return {key: value for key, value in values.items() if random.random() < 0.85}
