"""Where the benchmark finds its inputs, its peers and specfix."""

import os
import sys
from pathlib import Path

from apiserver import TOOLS

REPO = Path(__file__).resolve().parents[2]
CORPUS = Path(os.environ.get("SPECFIX_CORPUS") or REPO.parent / "shared/corpus")
KUBERNETES = CORPUS / "kubernetes/swagger-1.36.json"
PEERS = TOOLS / "peers"
CLIENT_36, CLIENT_37 = TOOLS / "client-36.0.3", TOOLS / "client-37.0.2"
SDKS = TOOLS / "sdks"
LIGHTKUBE = TOOLS / "lightkube"
SPECFIX = Path(sys.executable).with_name("specfix")
REGEN_KUBERNETES = (SPECFIX, "regen", "--spec", KUBERNETES, "--overlay", "builtin:kubernetes")
