"""Everyday idioms give the same with install() as with the stock client, on a real server."""

import json
import re

import pytest

from tests.support import REPO, tool
from tests.support.official_clients import BUILTIN, PROGRAMS, clients

pytestmark = [pytest.mark.slow, pytest.mark.server]

# These idioms are about a refusal.
REFUSED = {
    "a_missing_required_field",
    "clearing_a_required_field",
    "reading_a_reply_that_lacks_a_required_field",
}


def documented_differences():
    page = (REPO / "docs/kubernetes-client.md").read_text()
    table = page.partition("## What differs")[2].partition("\n## ")[0]
    return {name.lower().replace(" ", "_") for name in re.findall(r"(?m)^\| \*\*(.+?)\*\*", table)}


@clients(36, 37)
def test_every_difference_from_the_stock_client_is_in_the_docs(client, cluster):
    def outcomes(*package):
        options = {"first": [tool("neighbours")], "server": cluster("1.34.3")}
        return json.loads(client.python(PROGRAMS / "idioms", *package, **options).expect(0).out)

    stock, documented = outcomes(), documented_differences()
    usual = {name: outcome for name, outcome in stock.items() if name not in documented}
    assert len(usual) >= 50
    # An idiom that is broken in itself would fail alike on both sides, and prove nothing.
    assert {n: o for n, o in usual.items() if o.startswith("raises")} == dict.fromkeys(
        REFUSED, "raises 'ValueError'"
    )
    seen = set()
    for spec in ("swagger-1.36.json", "served-1.34.3.json", "served-1.25.3.json"):
        client.spec = client.corpus / "kubernetes" / spec
        ours = outcomes(client.generate(re.sub(r"\W", "_", spec), *BUILTIN))
        differing = [f"{n}:\n  {usual[n]}\n  {ours[n]}" for n in usual if ours[n] != usual[n]]
        assert not differing, "\n".join([spec, *differing])
        seen |= {name for name in documented if ours[name] != stock[name]}
    assert seen == documented
