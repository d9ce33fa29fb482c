"""Running the code blocks of the manual."""

import os
import re
import sys
from pathlib import Path

from tests.support import REPO, spawn

DOCS = REPO / "docs"


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", page.read_text())


def shell(script, **environment):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    return spawn(
        "bash", "-e", "-c", script, env={"PATH": path, "TMPDIR": Path.cwd(), **environment}
    )
