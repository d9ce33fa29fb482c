"""Lists of objects and free-form JSON, held as bytes until a program asks for them.

Programs read few of a reply's fields. As bytes the rest is quick to copy and to write
back, and costs the garbage collector nothing. It is still checked at once.
"""

from __future__ import annotations

import marshal
from typing import Any

from ._codecs import ANY, Codec, ListOf, MapOf, Policy


class Packed(bytes):
    __slots__ = ()

    def to_wire(self) -> Any:
        return marshal.loads(self)


class _Packing(Codec):
    def __init__(self, inner: Codec) -> None:
        self.eager = inner
        self.nullable = inner.nullable

    def read(self, value: Any, strict: bool) -> Any:
        is_container = type(value) is list or type(value) is dict
        if is_container and value and (not strict or self.eager.surely_reads(value)):
            try:
                return Packed(marshal.dumps(value))
            except ValueError:
                pass
        return self.eager.read(value, strict)

    def take(self, value: Any, policy: Policy) -> Any:
        return self.eager.take(value, policy)

    def write(self, value: Any) -> Any:
        return (
            marshal.loads(value) if type(value) is Packed else self.eager.write(value)
        )


def packing(codec: Codec) -> Codec:
    is_free_form = codec is ANY or (isinstance(codec, MapOf) and codec.value is ANY)
    holds_objects = isinstance(codec, ListOf) and codec.item.untouched is None
    return _Packing(codec) if is_free_form or holds_objects else codec
