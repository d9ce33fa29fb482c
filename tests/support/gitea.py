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
    import pwd

    program = tool("gitea/bin/gitea")
    # Gitea refuses to run as root, and `nobody` may not be allowed into this repository.
    account = pwd.getpwnam("nobody") if os.geteuid() == 0 else pwd.getpwuid(os.geteuid())
    ids = {"user": account.pw_uid, "group": account.pw_gid, "extra_groups": []}
    (port,) = free_ports(1)
    server = Gitea(f"http://127.0.0.1:{port}", "tester", secrets.token_hex())
    with tempfile.TemporaryDirectory(prefix="gitea-") as name:
        home = Path(name)
        (home / "app.ini").write_text(CONFIG.format(user=account.pw_name, port=port))
        command = [shutil.copy(program, home), "-w", home, "-c", home / "app.ini"]
        for path in (home, *home.iterdir()):
            os.chown(path, account.pw_uid, -1)
        with (home / "output").open("wb") as log:
            env = {"HOME": name, "USER": account.pw_name, "PATH": os.environ["PATH"]}
            options = {"cwd": home, "env": env, "stdout": log, "stderr": log}
            options |= ids if os.geteuid() == 0 else {}
            admin = [
                *("admin", "user", "create", "--admin", "--must-change-password=false"),
                *(f"--username={server.user}", f"--password={server.password}"),
                "--email=tester@example.invalid",
            ]
            for step in (["migrate"], admin):
                done = subprocess.run([*command, *step], **options)
                assert done.returncode == 0, (home / "output").read_text()[-2000:]
            process = subprocess.Popen([*command, "web"], **options)
        try:
            _wait_until_ready(server, home / "output")
            yield server
        finally:
            process.kill()
            process.wait()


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
