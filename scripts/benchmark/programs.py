"""How long the programs take that use what specfix generates."""

import sys
from contextlib import chdir
from pathlib import Path
from statistics import median

from benchmark.commands import datamodel_codegen
from benchmark.inputs import unpacked, with_int_or_string, write_pods
from benchmark.label_server import serving_a_label
from benchmark.measure import Command, median_times, take_turns
from benchmark.places import (
    CLIENT_36,
    CLIENT_37,
    LIGHTKUBE,
    REGEN_KUBERNETES,
    SDKS,
    SPECFIX,
)
from benchmark.rows import at_most, faster, row

FIRST_POD = "from {} import V1Pod, V1ObjectMeta; V1Pod(metadata=V1ObjectMeta(name='a'))"
PACKAGES = {
    "plain": (),
    "for_pydantic": ("--style", "pydantic"),
    "for_36": ("--client", "kubernetes-36"),
    "for_37": ("--client", "kubernetes-37"),
}


def pods(work, who, *package, client=CLIENT_36):
    script = Path(__file__).with_name("pods.py")
    return Command((sys.executable, script, work, who, *package), (Path.cwd(), client), True)


def models(options):
    write_pods()
    for package, settings in PACKAGES.items():
        Command((*REGEN_KUBERNETES, "--out", package, *settings)).seconds()
    datamodel_codegen(with_int_or_string(), "peer_models").seconds()
    _read(options.rounds)
    _write(options.rounds)
    commands = {
        "plain": Command((sys.executable, "-c", FIRST_POD.format("plain"))),
        "client 36": Command(
            (sys.executable, "-c", FIRST_POD.format("kubernetes.client")), (CLIENT_36,)
        ),
    }
    times = median_times(commands, options.rounds)
    faster("Start, import, and build a `V1Pod`", times, *commands, 5)


def _read(rounds):
    commands = {
        "from_json": pods("read", "json-methods", "plain"),
        "lightkube": pods("read", "lightkube", client=LIGHTKUBE),
        "msgspec": pods("read", "msgspec", client=LIGHTKUBE),
        "pydantic style": pods("read", "json-methods", "for_pydantic"),
        "plain pydantic": pods("read", "pydantic"),
        "client 36": pods("read", "client"),
        "client 37": pods("read", "client", client=CLIENT_37),
        "installed 36": pods("read", "client", "for_36"),
        "installed 37": pods("read", "client", "for_37", client=CLIENT_37),
    }
    times = median_times(commands, rounds)
    faster("Read 2,000 pods from bytes, then every field", times, "from_json", "lightkube", 1.2)
    faster("The same", times, "from_json", "msgspec")
    faster("The same, in the pydantic style", times, "pydantic style", "plain pydantic", 1)
    faster("The same, by client 36 with `install()`", times, "installed 36", "client 36", 3)
    faster("The same, by client 37 with `install()`", times, "installed 37", "client 37", 1)


def _write(rounds):
    commands = {
        "to_json": pods("write", "json-methods", "plain"),
        "lightkube": pods("write", "lightkube", client=LIGHTKUBE),
        "msgspec": pods("write", "msgspec", client=LIGHTKUBE),
        "client 36": pods("write", "client"),
        "client 37": pods("write", "client", client=CLIENT_37),
        "installed 37": pods("write", "client", "for_37", client=CLIENT_37),
    }
    times = median_times(commands, rounds)
    faster("Write those pods as JSON", times, "to_json", "lightkube", 2)
    faster("The same", times, "to_json", "msgspec")
    faster("The same", times, "to_json", "client 36", 4)
    faster("The same, by client 37 with `install()`", times, "installed 37", "client 37", 3)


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


def calls(options):
    spec = unpacked("github-22.json")
    Command((SPECFIX, "regen", "--spec", spec, "--api", "--out", "github")).seconds()
    script = Path(__file__).with_name("calls.py")
    with serving_a_label() as url:

        def making(who, count):
            return Command((sys.executable, script, who, url, count), (Path.cwd(),), count > 1)

        commands = {"client": making("client", 1), "httpx2": making("alone", 1)}
        # The first run compiles the package.
        commands["client"].seconds()
        times = median_times(commands, options.rounds)
        added = times["client"] - times["httpx2"]
        figures = f"{times['client']:.2f} s", f"httpx2 alone: {times['httpx2']:.2f} s"
        work = "Start, import that client, and make a call"
        row(work, *figures, f"{added:+.2f} s", "under 0.3 s more", added < 0.3)
        bare = "httpx2 and `from_json`"
        commands = {"client": making("client", 5000), bare: making("from_json", 5000)}
        at_most("5,000 calls", median_times(commands, options.rounds), "client", bare, 1.2)
