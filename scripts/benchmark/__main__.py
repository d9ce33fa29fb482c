"""Prints a Markdown table of the figures, and exits 1 if one misses its goal."""

import argparse
import gzip
import os
import subprocess
import sys
import tempfile
from contextlib import chdir
from pathlib import Path
from statistics import median

from apiserver import TOOLS

from benchmark.chart import bar_chart
from benchmark.inputs import REPO, write_pods, write_scaled, write_traffic
from benchmark.label_server import serving_a_label
from benchmark.measure import Command, median_times, take_turns

CORPUS = Path(os.environ.get("SPECFIX_CORPUS") or REPO.parent / "shared/corpus") / "kubernetes"
OLD, SPEC = CORPUS / "swagger-1.35.json", CORPUS / "swagger-1.36.json"
PEERS = TOOLS / "peers"
SPECFIX = Path(sys.executable).with_name("specfix")
REGEN = (SPECFIX, "regen", "--spec", SPEC, "--overlay", "builtin:kubernetes")
CLIENT_36, CLIENT_37 = TOOLS / "client-36.0.3", TOOLS / "client-37.0.2"
SDKS = TOOLS / "sdks"
LIGHTKUBE = TOOLS / "lightkube"
FIRST_POD = "from {} import V1Pod, V1ObjectMeta; V1Pod(metadata=V1ObjectMeta(name='a'))"

verdicts = []


def row(work, ours, theirs, result, goal, is_met):
    verdicts.append(is_met)
    print(
        f"| {work} | {ours} | {theirs} | {result} | {goal}{'' if is_met else ', missed'} |",
        flush=True,
    )


def faster(work, times, ours, theirs, goal=0):
    ratio = times[theirs] / times[ours]
    figures = f"{times[ours]:.2f} s", f"{theirs}: {times[theirs]:.2f} s"
    result = f"{ratio:.2f} times as fast" if ratio < 2 else f"{ratio:.1f} times as fast"
    row(work, *figures, result, f"at least {goal}" if goal else "", ratio >= goal)


def at_most(work, values, ours, theirs, goal, unit="s"):
    ratio, digits = values[ours] / values[theirs], 2 if unit == "s" else 0
    figures = f"{values[ours]:.{digits}f} {unit}", f"{theirs}: {values[theirs]:.{digits}f} {unit}"
    row(
        work,
        *figures,
        f"{ratio:.{2 if ratio < 2 else 1}f} times as much",
        f"at most {goal}",
        ratio <= goal,
    )


def memory(work, command, limit):
    used = command.mebibytes()
    row(work, f"{used:.0f} MiB", "", "", f"under {limit} MiB", used < limit)


def generators(options):
    (jar,) = PEERS.rglob("openapi-generator.jar")
    datamodel = """--input-file-type jsonschema --output-model-type pydantic_v2.BaseModel
        --formatters builtin --snake-case-field --disable-timestamp --output out"""
    openapi = """generate -g python -o out --skip-validate-spec
        --global-property models,modelDocs=false,modelTests=false"""
    commands = {
        "specfix, plain": Command((*REGEN, "--out", "out")),
        "specfix, pydantic": Command((*REGEN, "--out", "out", "--style", "pydantic")),
        "datamodel-code-generator": Command(
            (PEERS / "bin/datamodel-codegen", "--input", SPEC, *datamodel.split())
        ),
        "openapi-generator": Command(("java", "-jar", jar, *openapi.split(), "-i", SPEC)),
    }
    times = median_times(commands, options.rounds)
    rival = min(list(times)[2:], key=times.get)
    faster("Cold `regen`, plain", times, "specfix, plain", rival, 5)
    faster("Cold `regen`, pydantic", times, "specfix, pydantic", rival, 4)
    memory("Memory of a cold `regen`", commands["specfix, plain"], 200)
    if options.chart:
        options.chart.write_text(bar_chart("From the Kubernetes 1.36 spec to Python models", times))


def diff(options):
    commands = {
        "specfix": Command((SPECFIX, "diff", OLD, SPEC)),
        "oas-patch": Command((PEERS / "bin/oas-patch", "diff", OLD, SPEC)),
    }
    faster(
        "`diff` of 1.35 and 1.36", median_times(commands, options.rounds), "specfix", "oas-patch", 7
    )
    memory("Memory of that `diff`", commands["specfix"], 300)


def start(options):
    for flag in ("--help", "--version"):
        command = (sys.executable, "-X", "importtime", "-m", "specfix", flag)
        imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr.split()
        heavy = sorted({"requests", "jinja2", "openapi_spec_validator"} & set(imports))
        seconds = median_times({flag: Command((SPECFIX, flag))}, options.rounds)[flag]
        result = f"imports {', '.join(heavy) or 'none'}"
        row(
            f"`{flag}`",
            f"{seconds:.2f} s",
            "",
            result,
            "no requests, jinja2 or validator",
            not heavy,
        )


def models(options):
    write_pods(CORPUS)
    for package in ("plain", "for_36", "for_37"):
        client = ("--client", package.replace("for_", "kubernetes-")) if "_" in package else ()
        Command((*REGEN, "--out", package, *client)).seconds()

    def pods(work, who, *package, client=CLIENT_36):
        script = Path(__file__).with_name("pods.py")
        return Command((sys.executable, script, work, who, *package), (Path.cwd(), client), True)

    commands = {
        "from_json": pods("read", "json-methods", "plain"),
        "from_wire": pods("read", "models", "plain"),
        "lightkube": pods("read", "lightkube", client=LIGHTKUBE),
        "lightkube, by msgspec": pods("read", "msgspec", client=LIGHTKUBE),
        "client 36": pods("read", "client"),
        "client 37": pods("read", "client", client=CLIENT_37),
        "installed 36": pods("read", "client", "for_36"),
        "installed 37": pods("read", "client", "for_37", client=CLIENT_37),
    }
    times = median_times(commands, options.rounds)
    faster("Read 2,000 pods by `from_json`, then every field", times, "from_json", "lightkube", 1.2)
    faster("The same", times, "from_json", "lightkube, by msgspec")
    faster("The same, by `from_wire(json.loads())`", times, "from_wire", "lightkube")
    faster("The same, by client 36 with `install()`", times, "installed 36", "client 36", 3)
    faster("The same, by client 37 with `install()`", times, "installed 37", "client 37", 1)
    commands = {
        "to_wire": pods("write", "models", "plain"),
        "to_json": pods("write", "json-methods", "plain"),
        "client 36": pods("write", "client"),
        "client 37": pods("write", "client", client=CLIENT_37),
        "installed 37": pods("write", "client", "for_37", client=CLIENT_37),
    }
    times = median_times(commands, options.rounds)
    faster("Write them, by `json.dumps(to_wire())`", times, "to_wire", "client 36", 4)
    faster("The same, by `to_json`", times, "to_json", "client 36", 4)
    faster("The same, by client 37 with `install()`", times, "installed 37", "client 37", 3)
    commands = {
        "plain": Command((sys.executable, "-c", FIRST_POD.format("plain"))),
        "client 36": Command(
            (sys.executable, "-c", FIRST_POD.format("kubernetes.client")), (CLIENT_36,)
        ),
    }
    faster(
        "Start, import, and build a `V1Pod`",
        median_times(commands, options.rounds),
        "plain",
        "client 36",
        5,
    )


def in_place(options):
    sdks = {
        "client 36": ("kubernetes.client", CLIENT_36, None),
        "client 37": ("kubernetes.client", CLIENT_37, None),
        "ory-kratos-client": ("ory_kratos_client", SDKS, "UiText.text"),
        "glean-api-client": ("glean.api_client.models", SDKS, "Person.name"),
    }
    for name, (module, folder, field) in sdks.items():
        Path(name).mkdir()
        with chdir(name):
            steps = [("init", f"python:{module}", "--name=fixes", "--python", sys.executable)]
            steps += [("patch", "optional", field, "--reason=For the benchmark.")] if field else []
            for step in (*steps, ("regen",)):
                Command((SPECFIX, *step), (folder,)).seconds()
            script = Path(__file__).with_name("sdk_start.py")
            commands = {
                moment: Command((sys.executable, script, module, moment), ("generated", folder))
                for moment in ("never", "before", "after")
            }
            # The first run compiles the package.
            commands["before"].seconds()
            # A small difference between long times needs more rounds than a ratio does.
            samples = take_turns(commands, options.rounds * 5)
        times = {moment: median(each[moment] for each in samples) for moment in commands}
        for moment in ("before", "after"):
            added = median(each[moment] - each["never"] for each in samples) * 1000
            work = f"Start with {name}, corrected in place {moment} its import"
            figures = f"{times[moment]:.2f} s", f"uncorrected: {times['never']:.2f} s"
            row(work, *figures, f"{added:+.0f} ms", "under 50 ms", added < 50)


def api(options):
    packed = CORPUS.with_name("specs") / "github-22.json.gz"
    Path("github.json").write_bytes(gzip.decompress(packed.read_bytes()))
    # By default the peer also runs ruff over its output.
    Path("peer.yaml").write_text("post_hooks: []\n")
    regen = (SPECFIX, "regen", "--spec", "github.json", "--api", "--out")
    peer = "generate --path github.json --config peer.yaml --output-path out"
    commands = {
        "specfix": Command((*regen, "out")),
        "openapi-python-client": Command((PEERS / "bin/openapi-python-client", *peer.split())),
    }
    times = median_times(commands, options.rounds)
    faster("Cold `regen --api` of GitHub", times, "specfix", "openapi-python-client", 4)
    Command((*regen, "github")).seconds()
    script = Path(__file__).with_name("calls.py")
    with serving_a_label() as url:

        def calls(who, count):
            return Command((sys.executable, script, who, url, count), (Path.cwd(),), count > 1)

        commands = {"client": calls("client", 1), "httpx2": calls("alone", 1)}
        # The first run compiles the package.
        commands["client"].seconds()
        times = median_times(commands, options.rounds)
        added = times["client"] - times["httpx2"]
        figures = f"{times['client']:.2f} s", f"httpx2 alone: {times['httpx2']:.2f} s"
        work = "Start, import that client, and make a call"
        row(work, *figures, f"{added:+.2f} s", "under 0.3 s more", added < 0.3)
        bare = "httpx2 and `from_json`"
        commands = {"client": calls("client", 5000), bare: calls("from_json", 5000)}
        at_most("5,000 calls", median_times(commands, options.rounds), "client", bare, 1.2)


def traffic(options):
    har, spec = (
        CORPUS.with_name("traffic") / "gitea.har",
        CORPUS.with_name("specs") / "gitea-1.25.5.json",
    )

    def check(recording):
        # Each run starts without the folder `out`, and so without an overlay.
        arguments = "--spec", spec, "--strict", "--suggest", "out/fixes.yaml"
        return Command((SPECFIX, "check", recording, *arguments), status=1)

    seconds = median_times({"gitea": check(har)}, options.rounds)["gitea"]
    row(
        "`check --strict --suggest` of Gitea's recording",
        f"{seconds:.2f} s",
        "",
        "",
        "under 3 s",
        seconds < 3,
    )
    for count in (5000, 50_000):
        write_traffic(har, count)
    commands = {"5,000": check("traffic-5000.har"), "50,000": check("traffic-50000.har")}
    at_most(
        "The same, of 50,000 exchanges",
        median_times(commands, options.rounds),
        "50,000",
        "5,000",
        12,
    )
    used = {name: each.mebibytes() for name, each in commands.items()}
    at_most("Its memory", used, "50,000", "5,000", 12, "MiB")


def scale(options):
    write_pods(CORPUS)
    for times in (1, 10):
        write_scaled(SPEC, times)
    works = {
        "`regen`, ten times the spec and overlays": (
            "regen --spec spec-x{0}.json --overlay overlay-x{0}.json --out out"
        ),
        "`check`, ten times the payload": "check pods-x{0}.json --spec spec-x1.json",
    }
    for work, line in works.items():
        commands = {
            name: Command((SPECFIX, *line.format(n).split()))
            for name, n in (("once", 1), ("ten", 10))
        }
        at_most(work, median_times(commands, options.rounds), "ten", "once", 12)
        at_most(
            "Its memory",
            {name: each.mebibytes() for name, each in commands.items()},
            "ten",
            "once",
            12,
            "MiB",
        )


PARTS = {
    part.__name__: part for part in (generators, diff, start, models, in_place, api, traffic, scale)
}

parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
parser.add_argument("--only", choices=PARTS, action="append")
parser.add_argument("--rounds", type=int, default=9)
parser.add_argument("--chart", type=lambda path: Path(path).resolve(), help="an SVG file to write")
arguments = parser.parse_args()
print("| Work | specfix | Compared with | Result | Goal |\n|---|---|---|---|---|")
with tempfile.TemporaryDirectory() as folder, chdir(folder):
    for name in arguments.only or PARTS:
        PARTS[name](arguments)
sys.exit(0 if all(verdicts) else 1)
