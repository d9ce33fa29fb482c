"""A number in a model keeps its digits from the read to the write."""

import copy
import json
import pickle
from decimal import Decimal
from urllib.parse import parse_qs

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from tests.support import TEXT, array, as_json, record, ref
from tests.support.apis import answers, content_of, saying, spec_with

LONG = "0.1234567890123456789012"
NUMBER = {"type": "number"}
SCHEMAS = {
    "Sums": record(
        plain=NUMBER,
        double=NUMBER | {"format": "double"},
        decimal=NUMBER | {"format": "decimal"},
        items=array(NUMBER),
        either={"anyOf": [NUMBER, TEXT]},
        table={"type": "object", "additionalProperties": NUMBER},
        free={},
    )
}
EVERYWHERE = (
    '{"plain": N, "double": N, "decimal": N, "items": [N], "either": N, "table": {"a": N},'
    ' "free": {"a": [N]}, "unknown": N}'
)
JSON_NUMBER = r"-?(0|[1-9][0-9]{0,30})\.[0-9]{1,30}([eE][+-]?[0-9]{1,3})?"


def test_any_number_is_written_as_it_was_read(models):
    api = models(SCHEMAS)

    @given(st.from_regex(JSON_NUMBER, fullmatch=True))
    def holds(digits):
        text = EVERYWHERE.replace("N", digits)
        sums = api.Sums.from_json(text)
        for same in (sums, copy.deepcopy(sums), pickle.loads(pickle.dumps(sums))):
            assert same.to_json() == text
        assert sums.plain == float(digits) and str(sums.plain) == digits

    holds()


@pytest.mark.parametrize("digits", [LONG, "1e400", "12345678901234567890.5"])
def test_a_number_that_no_float_holds_survives_a_dict(models, digits):
    api, text = models(SCHEMAS), EVERYWHERE.replace("N", digits)
    wire = api.Sums.from_json(text).to_wire()
    assert api.Sums.from_wire(wire).to_json() == text
    assert api.Sums(plain=wire["plain"]).to_json() == f'{{"plain": {digits}}}'


@pytest.mark.parametrize("digits", ["1.10", "1E3", "0.10000000000000001"])
def test_a_number_that_a_float_holds_is_a_plain_one_in_a_dict(models, digits):
    wire = models(SCHEMAS).Sums.from_json(f'{{"plain": {digits}, "free": [{digits}]}}').to_wire()
    assert yaml.safe_load(yaml.safe_dump(wire)) == {"plain": float(digits), "free": [float(digits)]}


def test_a_decimal_is_a_number(models):
    api, text = models(SCHEMAS), f'{{"plain": {LONG}}}'
    assert api.Sums(plain=Decimal(LONG)).to_json() == text
    text = EVERYWHERE.replace("N", LONG)
    assert api.Sums.from_wire(json.loads(text, parse_float=Decimal)).to_json() == text


def test_a_client_sends_back_the_digits_that_it_got(api_of, web):
    form = content_of({"application/x-www-form-urlencoded": ref("Sums")})
    paths = {
        "GET /sums": answers(_200={"application/json": ref("Sums")}),
        "PUT /json": {"requestBody": as_json(ref("Sums"))},
        "PUT /form": {
            "requestBody": form,
            "parameters": [{"name": "n", "in": "query", "schema": NUMBER}],
        },
    }
    api, text = api_of(spec_with(paths, SCHEMAS)), EVERYWHERE.replace("N", LONG)
    web.serve(saying(200, text.encode(), "application/json"), "*")
    client = api.client(web.url)
    sums = api.call(client, "GET /sums")
    api.call(client, "PUT /json", body=sums)
    api.call(client, "PUT /form", body=sums, n=sums.plain)
    _, as_text, as_form = web.requests
    assert as_text.body.decode() == text
    fields = parse_qs(as_form.body.decode())
    assert (fields["plain"], fields["table"]) == ([LONG], [f'{{"a": {LONG}}}'])
    assert as_form.path == f"/form?n={LONG}"
