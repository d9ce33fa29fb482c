"""Random schemas in each dialect, and values that fit them or nearly do.

    chance = random.Random(seed)
    schemas = SchemaMaker(chance, "3.1.0").named_schemas(20)
    value = ValueMaker(chance, schemas).near(schemas["S0"])

References are written as OpenAPI 3's, which `tests.support.openapi` respells for Swagger. Names
and values come from small pools, so that the members of a union often look alike.
"""

import copy

from tests.support import ref

VERSIONS = ("2.0", "3.0.3", "3.1.0")
KEYS = ("a", "b", "c", "kind")
TAG = "kind"
WORDS = ("x", "y", "z")

SCALARS = (
    {"type": "string"},
    {"type": "integer"},
    {"type": "number"},
    {"type": "boolean"},
    {"type": "integer", "format": "int32"},
    {"type": "number", "format": "decimal"},
    {"type": "string", "format": "date"},
    {"type": "string", "format": "date-time"},
    {"type": "string", "format": "uuid"},
    {"type": "string", "format": "byte"},
    {"type": "string", "format": "binary"},
    {"type": "string", "format": "int-or-string"},
)
ENUMS = (
    {"type": "string", "enum": ["x"]},
    {"type": "string", "enum": ["y"]},
    {"type": "string", "enum": ["x", "z"]},
    {"type": "integer", "enum": [1, 2]},
    {"type": "number", "enum": [1, 2]},
    {"type": "number", "enum": [1, 2.5]},
    {"type": "boolean", "enum": [True]},
    {"enum": ["x", 1]},
    {"enum": ["y", None]},
)
EXAMPLES = {
    "string": WORDS,
    "integer": (0, 1, 2.0, -7),
    "number": (1, 2.5),
    "boolean": (True, False),
    "null": (None,),
    "date": ("2024-01-31",),
    "date-time": ("2024-01-31T12:00:00Z",),
    "uuid": ("00000000-0000-0000-0000-000000000005",),
    "byte": ("eA==",),
}
STRAYS = (None, None, True, 1, 1.0, 2.5, "", "x", "other", [], [1], [None], {}, {"a": "x"})


class SchemaMaker:
    """Writes schemas that are valid in one dialect."""

    def __init__(self, chance, version):
        self.chance = chance
        self.is_swagger = version == "2.0"
        self.is_3_1 = version == "3.1.0"
        self.names = []
        """Those that a property, an item or a map's value may refer to, which allows recursion."""
        self.schemas = {}
        """Those written so far. Only these are parts of an `allOf` or members of a named union."""

    def named_schemas(self, count):
        """Return the schemas S0, S1 and so on, and the children and members that some need."""
        for number in range(count):
            # A few neighbours, so that circles of references are short and common.
            self.names = [f"S{n}" for n in range(max(number - 2, 0), min(number + 2, count))]
            name = f"S{number}"
            kinds = [self.record, self.record, self.all_of, self.container, self.schema]
            if not self.is_swagger:
                kinds += [self.union, self.union, self.record_with_alternatives]
            if self.happens(0.25):
                self.schemas[name] = self.discriminated(name)
            else:
                self.schemas[name] = self.perhaps_nullable(self.chance.choice(kinds)(depth=2))
        return self.schemas

    def happens(self, probability):
        return self.chance.random() < probability

    def schema(self, depth):
        """Return any schema that is not just a reference."""
        kinds = [self.scalar, self.scalar, self.enum]
        if depth > 0:
            kinds += [self.record, self.container, self.all_of]
            if not self.is_swagger:
                kinds += [self.union, self.union]
        return self.chance.choice(kinds)(depth)

    def inner(self, depth):
        """Return the schema of a property, an item or a map's value."""
        if self.happens(0.3):
            return self.perhaps_nullable(ref(self.chance.choice(self.names)))
        return self.perhaps_nullable(self.schema(depth - 1))

    def scalar(self, depth):
        if self.is_3_1 and self.happens(0.15):
            return {
                "type": self.chance.choice(["null", ["string", "integer"], ["array", "number"]])
            }
        if self.happens(0.05):
            return {}
        return dict(self.chance.choice(SCALARS))

    def enum(self, depth):
        if self.is_3_1 and self.happens(0.3):
            return {"const": self.chance.choice([*WORDS, 1, False])}
        return copy.deepcopy(self.chance.choice(ENUMS))

    def perhaps_nullable(self, schema):
        """Sometimes allow null, in one of the dialect's spellings."""
        if not self.happens(0.2):
            return schema
        if self.is_3_1:
            if schema.get("type") not in (None, "null") and isinstance(schema["type"], str):
                return schema | {"type": [schema["type"], "null"]}
            return {self.chance.choice(["oneOf", "anyOf"]): [schema, {"type": "null"}]}
        flag = "x-nullable" if self.is_swagger else "nullable"
        if "$ref" in schema and self.happens(0.7):
            return {"allOf": [schema], flag: True}
        return schema | {flag: True}

    def perhaps_untyped(self, schema):
        if self.happens(0.15):
            del schema["type"]
        return schema

    def record(self, depth):
        keys = self.chance.sample(KEYS, self.chance.randint(1, 3))
        schema = {"type": "object", "properties": {key: self.property(depth) for key in keys}}
        required = [key for key in keys if self.happens(0.4)]
        if required:
            schema["required"] = required
        if self.happens(0.2):
            schema["additionalProperties"] = self.chance.choice([True, False, self.inner(depth)])
        return self.perhaps_untyped(schema)

    def property(self, depth):
        schema = self.inner(depth)
        if self.happens(0.1):
            schema["readOnly"] = True
        elif not self.is_swagger and self.happens(0.1):
            schema["writeOnly"] = True
        return schema

    def container(self, depth):
        """Return a list, a tuple or a map."""
        if self.happens(0.35):
            schema = {"type": "object", "additionalProperties": self.inner(depth)}
            if self.is_3_1 and self.happens(0.4):
                pattern = self.chance.choice(["^a", ".*"])
                schema = {"type": "object", "patternProperties": {pattern: self.inner(depth)}}
        elif self.is_3_1 and self.happens(0.3):
            schema = {"type": "array", "prefixItems": [self.inner(depth), self.inner(depth)]}
            if self.happens(0.6):
                schema["items"] = self.chance.choice([False, self.inner(depth)])
        elif self.is_swagger and self.happens(0.3):
            schema = {"type": "array", "items": [self.inner(depth), self.inner(depth)]}
        else:
            schema = {"type": "array", "items": self.inner(depth)}
        return self.perhaps_untyped(schema)

    def earlier_or(self, schema):
        """Return a reference to one of the last schemas that were written, or else `schema`."""
        if self.schemas and self.happens(0.5):
            return ref(self.chance.choice(list(self.schemas)[-4:]))
        return schema

    def all_of(self, depth):
        parts = [self.earlier_or(self.record(depth - 1)), self.record(depth - 1)]
        if self.happens(0.3):
            parts.append({"required": [self.chance.choice(KEYS)]})
        return {"allOf": parts}

    def union(self, depth):
        kind = self.chance.choice([self.record, self.record, self.container, self.schema])
        members = []
        for _ in range(self.chance.randint(2, 3)):
            members.append(self.earlier_or(kind(depth - 1)))
        if self.happens(0.2):
            members.append(self.scalar(depth))
        return {self.chance.choice(["oneOf", "anyOf"]): members}

    def record_with_alternatives(self, depth):
        return self.record(depth) | {"oneOf": [self.record(depth - 1), self.record(depth - 1)]}

    def discriminated(self, name):
        """Return a parent or a union with a discriminator, and write the schemas it chooses."""
        children = {word: name + word.upper() for word in WORDS[: self.chance.randint(2, 3)]}
        ways = ["parent"]
        if not self.is_swagger:
            ways += ["union", "shared properties"]
        way = self.chance.choice(ways)

        has_enums = self.happens(0.4)
        for word, child in children.items():
            tag = {"type": "string"}
            if has_enums:
                tag["enum"] = [word]
            own = self.tagged_record(tag)
            self.schemas[child] = {"allOf": [ref(name), own]} if way == "parent" else own

        schema = {}
        if way != "union":
            schema = self.tagged_record({"type": "string"})
        if way != "parent":
            schema["oneOf"] = [ref(child) for child in children.values()]
        if way == "union" and self.happens(0.3):
            schema["oneOf"].append(self.schema(depth=1))

        if self.is_swagger:
            return schema | {"discriminator": TAG}
        discriminator = {"propertyName": TAG}
        if self.happens(0.6):
            discriminator["mapping"] = {
                word: ref(child)["$ref"] for word, child in children.items()
            }
        return schema | {"discriminator": discriminator}

    def tagged_record(self, tag):
        schema = self.record(depth=1)
        schema["properties"][TAG] = tag
        if self.happens(0.6):
            schema["required"] = list(dict.fromkeys([*schema.get("required", []), TAG]))
        return schema


class ValueMaker:
    """Makes values for the schemas of a `SchemaMaker`."""

    def __init__(self, chance, schemas):
        self.chance = chance
        self.schemas = schemas

    def near(self, schema):
        """Return a value that is meant to fit a schema, with up to two slips in it."""
        holder = [self.fitting(schema, depth=4)]
        for _ in range(self.chance.choice([0, 1, 1, 2])):
            self.slip(holder)
        return holder[0]

    def slip(self, holder):
        """Replace, remove or add a value somewhere within `holder[0]`."""
        container, step = self.chance.choice(places_in(holder))
        edit = self.chance.choice(["replace", "replace", "remove", "add"])
        stray = copy.deepcopy(self.chance.choice(STRAYS))
        if edit == "remove" and container is not holder:
            del container[step]
        elif edit == "add" and isinstance(container[step], dict):
            container[step][self.chance.choice([*KEYS, "new"])] = stray
        else:
            container[step] = stray

    def fitting(self, schema, depth):
        """Return a value that mostly fits. It may not if the schema contradicts itself."""
        if schema is False or depth < -2:
            return None
        if (schema.get("nullable") or schema.get("x-nullable")) and self.chance.random() < 0.3:
            return None
        if "$ref" in schema:
            return self.named(schema["$ref"].rpartition("/")[2], depth)
        if "const" in schema:
            return schema["const"]
        if "enum" in schema:
            return self.chance.choice(schema["enum"])

        parts = list(schema.get("allOf", []))
        for keyword in ("oneOf", "anyOf"):
            if keyword in schema:
                parts.append(self.chance.choice(schema[keyword]))
        if not parts:
            return self.typed(schema, depth)

        values = [self.fitting(part, depth) for part in parts]
        if "properties" in schema:
            values.append(self.object(schema, depth))
        merged = {}
        for value in values:
            if not isinstance(value, dict):
                return value
            merged |= value
        return merged

    def named(self, name, depth):
        """Return a value of a named schema. With a discriminator, it is of one of the children."""
        schema = self.schemas[name]
        value = self.fitting(schema, depth)
        if "discriminator" not in schema or not isinstance(value, dict):
            return value

        words = [word for word in WORDS if name + word.upper() in self.schemas]
        word = self.chance.choice(words)
        child = self.schemas[name + word.upper()]
        if "allOf" in child:
            child = child["allOf"][1]
        value = self.object(schema, depth) | self.object(child, depth)
        is_mapped = "mapping" in schema["discriminator"] or "enum" in child["properties"][TAG]
        value[TAG] = word if is_mapped else name + word.upper()
        return value

    def typed(self, schema, depth):
        kind = schema.get("type")
        if isinstance(kind, list):
            kind = self.chance.choice(kind)
        if kind is None and schema.keys() & {"items", "prefixItems"}:
            kind = "array"

        if kind == "array":
            return self.array(schema, depth)
        if kind in ("object", None):
            return self.object(schema, depth)
        if kind == "string" and schema.get("format") in EXAMPLES:
            kind = schema["format"]
        return self.chance.choice(EXAMPLES[kind])

    def array(self, schema, depth):
        first = schema.get("prefixItems", [])
        rest = schema.get("items", {})
        if isinstance(rest, list):
            first, rest = rest, {}
        item_schemas = list(first)
        if rest is not False and depth > 0:
            item_schemas += [rest] * self.chance.randint(0, 2)
        return [self.fitting(item, depth - 1) for item in item_schemas]

    def object(self, schema, depth):
        value = {}
        for key, inner in schema.get("properties", {}).items():
            if key in schema.get("required", []) or (depth > 0 and self.chance.random() < 0.7):
                value[key] = self.fitting(inner, depth - 1)

        others = [schema.get("additionalProperties"), *schema.get("patternProperties", {}).values()]
        for inner in others:
            if isinstance(inner, dict) and depth > 0:
                value["another"] = self.fitting(inner, depth - 1)
        return value


def places_in(container):
    """Return each value within a list or a dict, at any depth, as its container and its step."""
    places = []
    steps = range(len(container)) if isinstance(container, list) else container
    for step in steps:
        places.append((container, step))
        if isinstance(container[step], dict | list):
            places += places_in(container[step])
    return places
