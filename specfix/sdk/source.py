"""An installed SDK as a source."""

from specfix.document import Document
from specfix.errors import SpecfixError
from specfix.sdk.reading import read_sdk
from specfix.sources.context import Context
from specfix.sources.source import PIN_IT, Source
from specfix.sources.upstream import Upstream
from specfix.sources.urls import require_module, sdk_module


class SdkSource(Source):
    """`python:MODULE`. Its spec is made from the classes of that module."""

    is_pinnable = True

    @staticmethod
    def claims(address: str) -> bool:
        return sdk_module(address) is not None

    def read_as_written(self, context: Context) -> Document:
        module = require_module(self.address)
        if not context.may_import:
            message = "This command reads only a pinned copy, since importing an SDK runs its code."
            raise SpecfixError.at(self.address, message, PIN_IT)
        return read_sdk(module, context.python, self.root, self.address)

    def read_spec(self, context: Context, known: Upstream | None = None) -> Upstream:
        return Upstream(self.read_as_written(context))
