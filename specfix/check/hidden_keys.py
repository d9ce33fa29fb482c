"""Hides the keys in findings that may be private data, such as user names that key a map."""

from collections.abc import Callable

from specfix.check.finding import Finding
from specfix.check.privacy import HIDDEN, looks_like_a_name, looks_like_a_secret
from specfix.check.vocabulary import Vocabulary
from specfix.document import Location, mapping_at


def without_data_keys(findings: list[Finding], vocabulary: Vocabulary) -> list[Finding]:
    """Return the findings of one sample, with `*` in place of each key that may be private.

    For recorded traffic, only the spec's own names and the names of undeclared properties are
    shown. For a payload file, all keys are shown except tokens, addresses, paths and phrases.
    """
    if not findings or findings[0].sample.about.is_example:
        return findings
    if not findings[0].sample.about.is_private:
        return [_with_hidden_keys(finding, _is_personal) for finding in findings]

    def is_data(key: str) -> bool:
        return key not in vocabulary.names

    # An unknown key is shown if it seems to be a property's name. In a map it may be a user's name
    # instead, so there it must also have a word that properties are usually named with.
    maps = _maps_among(findings, vocabulary)
    redacted = []
    for finding in findings:
        key = finding.key or ""
        is_property = False
        if finding.id == "unknown-property" and looks_like_a_name(key):
            is_in_a_map = finding.location[:-1] in maps
            is_property = not is_in_a_map or vocabulary.is_familiar(key)
        redacted.append(_with_hidden_keys(finding, is_data, shows_last=is_property))
    return redacted


def _is_personal(key: str) -> bool:
    return " " in key or key.startswith("/") or looks_like_a_secret(key)


def _maps_among(findings: list[Finding], vocabulary: Vocabulary) -> set[Location]:
    """The locations of the objects that have only unknown keys, and look like maps."""
    unknown_keys: dict[Location, set[str | int]] = {}
    for finding in findings:
        if finding.id == "unknown-property":
            unknown_keys.setdefault(finding.location[:-1], set()).add(finding.location[-1])
    maps = set()
    for location, keys in unknown_keys.items():
        members = mapping_at(findings[0].sample.data, *location)
        holder = str(location[-1]) if location else ""
        if keys == members.keys() and vocabulary.is_map([members], holder):
            maps.add(location)
    return maps


def _with_hidden_keys(
    finding: Finding, is_data: Callable[[str], bool], shows_last: bool = False
) -> Finding:
    """Return a finding with `*` for each key that `is_data`, wherever a report would show it.

    `shows_last` exempts the last key of the location, which is the name of an undeclared property.
    """
    shown = list(finding.location)
    for index, step in enumerate(finding.location):
        if isinstance(step, str) and is_data(step):
            shown[index] = HIDDEN
    if shows_last:
        shown[-1] = finding.location[-1]
    if tuple(shown) == finding.location:
        return finding

    finding = finding._replace(shown=tuple(shown))
    if shows_last or finding.key is None or not is_data(finding.key):
        return finding
    if finding.id == "unknown-property":
        finding = finding._replace(message="Unknown properties, whose keys look like data.")
    if finding.subject:
        finding = finding._replace(subject=(*finding.subject[:-1], HIDDEN))
    return finding._replace(key=HIDDEN)
