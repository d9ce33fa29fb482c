"""A real Gitea on loopback, which dials nowhere."""

import os
import secrets
import shutil
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import requests
from apiserver import free_ports

from tests.support import tool

CONFIG = """\
RUN_USER = {user}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2$1000$50
[picture]
DISABLE_GRAVATAR = true
[cron.update_checker]
ENABLED = false
[mirror]
ENABLED = false
"""


class Gitea(NamedTuple):
    url: str
    user: str
    password: str


@contextmanager
def running():
    """Start a Gitea that has one administrator, and stop it afterwards."""
    program = tool("gitea/bin/gitea")
    account = _account()
    (port,) = free_ports(1)
    server = Gitea(f"http://127.0.0.1:{port}", "tester", secrets.token_hex())

    with tempfile.TemporaryDirectory(prefix="gitea-") as folder:
        home = Path(folder)
        (home / "app.ini").write_text(CONFIG.format(user=account.pw_name, port=port))
        # The program is copied, since that account may not be allowed into this repository.
        command = [shutil.copy(program, home), "-w", home, "-c", home / "app.ini"]
        for path in (home, *home.iterdir()):
            os.chown(path, account.pw_uid, -1)

        log = home / "output"
        with log.open("wb") as output:
            options = _process_options(account, home, output)
            for step in (["migrate"], _create_administrator(server)):
                done = subprocess.run([*command, *step], **options)
                assert done.returncode == 0, log.read_text()[-2000:]
            process = subprocess.Popen([*command, "web"], **options)

        try:
            _wait_until_ready(server, log)
            yield server
        finally:
            process.kill()
            process.wait()


def _account():
    """The account to run as. Gitea refuses to run as root."""
    # Windows has no such module, and must still be able to collect the tests.
    import pwd

    if os.geteuid() == 0:
        return pwd.getpwnam("nobody")
    return pwd.getpwuid(os.geteuid())


def _process_options(account, home, output):
    env = {"HOME": str(home), "USER": account.pw_name, "PATH": os.environ["PATH"]}
    options = {"cwd": home, "env": env, "stdout": output, "stderr": output}
    if os.geteuid() == 0:
        options |= {"user": account.pw_uid, "group": account.pw_gid, "extra_groups": []}
    return options


def _create_administrator(server):
    return [
        "admin",
        "user",
        "create",
        "--admin",
        "--must-change-password=false",
        f"--username={server.user}",
        f"--password={server.password}",
        "--email=tester@example.invalid",
    ]


def _wait_until_ready(server, log):
    deadline = time.monotonic() + 120
    with requests.Session() as session:
        session.trust_env = False
        while time.monotonic() < deadline:
            with suppress(OSError):
                if session.get(f"{server.url}/api/v1/version", timeout=10).ok:
                    return
            time.sleep(0.1)
    raise TimeoutError(f"Gitea did not start:\n{log.read_text()[-2000:]}")
