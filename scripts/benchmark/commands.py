"""How long specfix's own commands take."""

from pathlib import Path

from benchmark.chart import bar_chart
from benchmark.inputs import unpacked, write_pods, write_scaled, write_traffic
from benchmark.measure import Command, median_times
from benchmark.places import CORPUS, KUBERNETES, PEERS, REGEN_KUBERNETES, SPECFIX
from benchmark.rows import at_most, faster, memory, row

DATAMODEL = "datamodel-code-generator"
OPENAPI_SPECS = {"GitHub": "github-22.json", "Stripe": "stripe.yaml", "OpenAI": "openai.json"}


def datamodel_codegen(spec, out="out"):
    # It does not read Swagger as OpenAPI. Kubernetes' operations have no classes of their own.
    is_swagger = spec.name.startswith("swagger")
    kind = "jsonschema" if is_swagger else "openapi --openapi-scopes schemas paths"
    options = f"""--input-file-type {kind} --output-model-type pydantic_v2.BaseModel
        --formatters builtin --snake-case-field --disable-timestamp --output {out}"""
    return Command((PEERS / "bin/datamodel-codegen", "--input", spec, *options.split()))


def generators(options):
    works = {"Kubernetes": (KUBERNETES, REGEN_KUBERNETES, 8)}
    for name, file in OPENAPI_SPECS.items():
        works[name] = unpacked(file), (SPECFIX, "regen", "--spec", unpacked(file)), 7
    bars, used = {}, {}
    for name, (spec, regen, goal) in works.items():
        commands = {
            "specfix": Command((*regen, "--out", "out")),
            DATAMODEL: datamodel_codegen(spec),
        }
        times = median_times(commands, options.rounds)
        faster(f"Cold `regen` of {name}", times, "specfix", DATAMODEL, goal)
        bars |= {f"{who}, {name}": seconds for who, seconds in times.items()}
        used[name] = commands["specfix"].mebibytes()
    most = max(used, key=used.get)
    memory(f"Peak memory of any of these, which is {most}'s", used[most], 500)
    if options.chart:
        options.chart.write_text(bar_chart("From a spec to Python models", bars))


def diff(options):
    pairs = {
        "Kubernetes 1.35 and 1.36": (KUBERNETES.with_name("swagger-1.35.json"), KUBERNETES),
        "GitHub 22 and 23": (unpacked("github-22.json"), unpacked("github-23.json")),
    }
    for name, specs in pairs.items():
        commands = {
            "specfix": Command((SPECFIX, "diff", *specs)),
            "oas-patch": Command((PEERS / "bin/oas-patch", "diff", *specs)),
        }
        faster(f"`diff` of {name}", median_times(commands, options.rounds), *commands, 7)
    memory("Peak memory of the latter", commands["specfix"].mebibytes(), 500)


def client(options):
    # By default the peer also runs ruff over its output.
    Path("peer.yaml").write_text("post_hooks: []\n")
    spec = unpacked("github-22.json")
    peer = f"generate --path {spec} --config peer.yaml --output-path out"
    commands = {
        "specfix": Command((SPECFIX, "regen", "--spec", spec, "--api", "--out", "out")),
        "openapi-python-client": Command((PEERS / "bin/openapi-python-client", *peer.split())),
    }
    faster("Cold `regen --api` of GitHub", median_times(commands, options.rounds), *commands, 4)


def traffic(options):
    har, spec = CORPUS / "traffic/gitea.har", unpacked("gitea-1.25.5.json")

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
    write_pods()
    for times in (1, 10):
        write_scaled(KUBERNETES, times)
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
