"""Reads parameters, headers, request bodies and responses of any dialect into OpenAPI 3's form."""

from specfix.document import Json, Location, mapping_at, text_at, value_at
from specfix.spec.dialects import SWAGGER, Dialect
from specfix.spec.model import Body, Parameter, Schema
from specfix.spec.references import Follower
from specfix.spec.schema_reader import SchemaReader

_PARAMETER_KEYS = {"name", "in", "required", "deprecated", "description", "schema"}
_STYLE_KEYS = {"collectionFormat", "allowEmptyValue", "style", "explode"}
_BODY_KEYS = {"name", "in", "required", "description", "schema", "content", "headers"}
_SWAGGER_STYLES = {"ssv": "spaceDelimited", "pipes": "pipeDelimited", "tsv": "tabDelimited"}


class MessageReader:
    """Reads the parts of one document's requests and replies. A shared parameter is read once."""

    def __init__(self, dialect: Dialect, schemas: SchemaReader, follower: Follower) -> None:
        self._is_swagger = dialect == SWAGGER
        self._schemas = schemas
        self._follower = follower
        self._parameters: dict[tuple[Location, str], Parameter] = {}

    def body(self, location: Location, raw: Json, media_types: list[str]) -> Body:
        """A request body or a response. `media_types` is Swagger's `consumes` or `produces`."""
        content = {}
        if "schema" in raw:
            schema = self._schemas.read(raw["schema"], (*location, "schema"))
            content = dict.fromkeys(media_types, schema)
        description = text_at(raw, "description")
        required = raw.get("required") is True
        # A fast path, since most of Swagger's responses have nothing more.
        if raw.keys() <= {"description", "schema"}:
            return Body(location, required, description, content, headers={}, keywords={})

        keywords = {key: value for key, value in raw.items() if key not in _BODY_KEYS}
        for media_type, entry in mapping_at(raw, "content").items():
            content[media_type] = self._schema_of_media_type(location, raw, media_type)
            for key, value in mapping_at(entry).items():
                if key != "schema":
                    keywords[f"{key} of {media_type}"] = value
        headers = {}
        for name, written in mapping_at(raw, "headers").items():
            header = self._follower.follow((*location, "headers", name), written)
            headers[name.lower()] = self.parameter(header.location, header.value, name)
        return Body(location, required, description, content, headers, keywords)

    def form(
        self, location: Location, fields: dict[str, Parameter], media_types: list[str]
    ) -> Body:
        """The body that Swagger's `formData` parameters make together."""
        properties = {}
        required = []
        for name, field in fields.items():
            properties[name] = field.schema._replace(description=field.description)
            if field.required:
                required.append(name)
        schema = Schema(location, types=("object",), properties=properties, required=(*required,))
        content = dict.fromkeys(media_types, schema)
        return Body(
            location,
            required=bool(required),
            description="",
            content=content,
            headers={},
            keywords={},
            fields=fields,
        )

    def parameter(self, location: Location, raw: Json, header_name: str = "") -> Parameter:
        """A parameter, or a response's header. A header has no `name`, so pass `header_name`."""
        key = location, header_name
        if key not in self._parameters:
            self._parameters[key] = self._read_parameter(location, raw, header_name)
        return self._parameters[key]

    def _read_parameter(self, location: Location, raw: Json, header_name: str) -> Parameter:
        keywords = {key: value for key, value in raw.items() if key not in _PARAMETER_KEYS}
        if self._is_swagger:
            schema = self._schemas.read(_take_schema_from(keywords), location)
        else:
            schema = self._schemas.read(raw.get("schema"), (*location, "schema"))

        content = None
        media_types = list(mapping_at(raw.get("content")))
        if media_types:
            content = self._schema_of_media_type(location, raw, media_types[0])

        place = "header" if header_name else text_at(raw, "in")
        style, explode = self._settle_style(keywords, place, schema)
        return Parameter(
            location,
            name=header_name or text_at(raw, "name"),
            place=place,
            style=style,
            explode=explode,
            required=raw.get("required") is True,
            deprecated=raw.get("deprecated") is True,
            description=text_at(raw, "description"),
            schema=schema,
            keywords=keywords,
            content=content,
        )

    def _schema_of_media_type(self, location: Location, raw: Json, media_type: str) -> Schema:
        steps = ("content", media_type, "schema")
        return self._schemas.read(value_at(raw, steps), (*location, *steps))

    def _settle_style(
        self, keywords: dict[str, Json], place: str, schema: Schema
    ) -> tuple[str, bool]:
        """Return `style` and `explode`, and leave each in `keywords` unless it is the default."""
        default_style = "form" if place in ("query", "cookie", "formData") else "simple"
        if self._is_swagger and schema.types == ("array",):
            collection_format = str(keywords.pop("collectionFormat", "csv"))
            keywords["style"] = _SWAGGER_STYLES.get(collection_format, default_style)
            keywords["explode"] = collection_format == "multi"

        style = str(keywords.get("style", default_style))
        default_explode = style == "form"
        explode = bool(keywords.get("explode", default_explode))
        if keywords.get("explode") == default_explode:
            del keywords["explode"]
        if keywords.get("style") == default_style:
            del keywords["style"]
        return style, explode


def _take_schema_from(keywords: dict[str, Json]) -> dict[str, Json]:
    """Swagger writes a schema's keywords into the parameter. This moves them out."""
    schema = {}
    for key in list(keywords):
        if key not in _STYLE_KEYS and not key.startswith("x-"):
            schema[key] = keywords.pop(key)
    return schema
