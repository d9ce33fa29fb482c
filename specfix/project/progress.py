"""How slow work reports on itself."""

from collections.abc import Callable
from typing import TypeAlias

OnProgress: TypeAlias = Callable[[str, int, int | None], None]
"""Is told what is under way, how much of it is done, and the total if that is known."""
