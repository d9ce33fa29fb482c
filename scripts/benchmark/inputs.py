"""The benchmark's input files, written to the current folder."""

import gzip
import json
from itertools import cycle, islice
from pathlib import Path

from benchmark.places import CORPUS, KUBERNETES, REPO
from specfix.document import parse


def unpacked(name: str) -> Path:
    """A spec of the corpus, as a plain file."""
    if (path := CORPUS / "specs" / name).exists():
        return path
    Path(name).write_bytes(gzip.decompress(path.with_name(f"{name}.gz").read_bytes()))
    return Path(name)


def with_int_or_string() -> Path:
    """Kubernetes' spec calls IntOrString a string, so other generators' models refuse a port."""
    root = json.loads(KUBERNETES.read_bytes())
    schema = {"type": ["integer", "string"]}
    root["definitions"]["io.k8s.apimachinery.pkg.util.intstr.IntOrString"] = schema
    Path("swagger-mended.json").write_text(json.dumps(root))
    return Path("swagger-mended.json")


def write_pods() -> None:
    content = gzip.decompress((CORPUS / "kubernetes/podlist.json.gz").read_bytes())
    Path("pods.json").write_bytes(content)
    pods = json.loads(content)
    for name, count in (("one-pod", 1), ("pods-x1", 200), ("pods-x10", 2000)):
        Path(f"{name}.json").write_text(json.dumps({**pods, "items": pods["items"][:count]}))


def write_traffic(har: Path, count: int) -> None:
    """A recording of that many exchanges, which repeats those of another."""
    log = json.loads(har.read_bytes())["log"]
    log["entries"] = list(islice(cycle(log["entries"]), count))
    Path(f"traffic-{count}.har").write_text(json.dumps({"log": log}, indent=1))


def write_scaled(spec: Path, times: int) -> None:
    """That many copies of every schema, path and built-in action, each under names of its own."""
    root = json.loads(spec.read_bytes())
    overlays = sorted((REPO / "overlays/kubernetes").glob("*.yaml"))
    actions = [a for path in overlays for a in parse(path.read_bytes(), path.name).data["actions"]]
    for action in actions:
        action["x-specfix"].pop("evidence", None)
    parts = json.dumps([root["definitions"], root["paths"], actions])
    root["definitions"], root["paths"], actions = {}, {}, []
    for number in range(times):
        renamed = parts.replace("io.k8s.", f"io.k8s.copy{number}.")
        renamed = renamed.replace('"operationId": "', f'"operationId": "copy{number}')
        definitions, paths, more = json.loads(renamed)
        root["definitions"] |= definitions
        root["paths"] |= {f"/copy{number}{path}": item for path, item in paths.items()}
        actions += more
    overlay = {"overlay": "1.1.0", "info": {"title": "", "version": ""}, "actions": actions}
    Path(f"spec-x{times}.json").write_text(json.dumps(root, indent=2))
    Path(f"overlay-x{times}.json").write_text(json.dumps(overlay, indent=2))
