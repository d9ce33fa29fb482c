"""Writes YAML that means the same to YAML 1.1 and YAML 1.2 parsers."""

import re

import yaml

from specfix.document.kubectl import kubectl_scalar
from specfix.document.numbers import SpeltFloat, SpeltInt
from specfix.document.values import Json, Stream
from specfix.document.yaml_reader import plain_scalar
from specfix.errors import SpecfixError

# PyYAML quotes most of what YAML 1.1 would misread. Go's readers also misread these.
_MISREAD_BY_GO = re.compile(
    r"""
    [yYnN]                                               # a boolean
    | [-+]?[0-9][0-9_]* (\.[0-9_]*)? ([eE][-+]?[0-9]+)?  # a decimal number, such as 1_000 or 1e3
    | 0[bBoOxX]\w+                                       # a number with a prefix for its base
    """,
    re.VERBOSE,
)
_LINE_BREAK_IN_YAML_1_1 = re.compile("[\x85\u2028\u2029]")


class _Dumper(getattr(yaml, "CSafeDumper", yaml.SafeDumper)):  # type: ignore[misc]
    def ignore_aliases(self, data: Json) -> bool:
        return True


def write_yaml(value: Json) -> str:
    """A value as YAML text. A Stream becomes several documents."""
    documents = value if isinstance(value, Stream) else [value]
    try:
        text: str = yaml.dump_all(
            documents, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=100
        )
    except UnicodeEncodeError:
        message = "The document holds half of a surrogate pair, which YAML cannot."
        raise SpecfixError.at("YAML output", message, "Write JSON instead.") from None
    return text


def _represent_text(dumper: _Dumper, text: str) -> yaml.ScalarNode:
    style = None
    if _LINE_BREAK_IN_YAML_1_1.search(text):
        # Only double quotes can escape it.
        style = '"'
    elif "\n" in text:
        style = "|"
    elif _needs_quotes(text):
        style = "'"
    return yaml.ScalarNode("tag:yaml.org,2002:str", text, style=style)


def _needs_quotes(text: str) -> bool:
    """Whether some reader would take the bare text for a number, a boolean or null."""
    if not isinstance(plain_scalar(text), str):
        return True
    if not isinstance(kubectl_scalar(text), str):
        return True
    return bool(_MISREAD_BY_GO.fullmatch(text))


def _represent_float(dumper: _Dumper, number: SpeltFloat) -> yaml.ScalarNode:
    return _bare_scalar(dumper, number.as_yaml)


def _represent_int(dumper: _Dumper, number: SpeltInt) -> yaml.ScalarNode:
    return _bare_scalar(dumper, number.spelling)


def _bare_scalar(dumper: _Dumper, text: str) -> yaml.ScalarNode:
    # With the tag that PyYAML itself would give this text, it writes neither a tag nor quotes.
    is_plain, is_quoted = True, False
    tag = dumper.resolve(yaml.ScalarNode, text, implicit=(is_plain, is_quoted))
    return yaml.ScalarNode(tag, text)


_Dumper.add_representer(str, _represent_text)
_Dumper.add_representer(SpeltFloat, _represent_float)
_Dumper.add_representer(SpeltInt, _represent_int)
