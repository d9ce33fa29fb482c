"""Fetches one of GitHub's labels: `calls.py WHO URL TIMES`.

With TIMES over 1 it prints the seconds of the calls, the first among them.
"""

import sys
import time

who, url, times = sys.argv[1], sys.argv[2], int(sys.argv[3])
if who == "client":
    from github.api import Client

    api = Client(url, token="secret")

    def call():
        return api.issues.get_label(owner="octo", repo="hello", name="bug").name

else:
    import httpx2

    http = httpx2.Client(headers={"Authorization": "Bearer secret"})
    if who == "from_json":
        import github

    def call():
        reply = http.get(f"{url}/repos/octo/hello/labels/bug")
        return (
            github.Label.from_json(reply.content).name
            if who == "from_json"
            else reply.json()["name"]
        )


started = time.perf_counter()
for _ in range(times):
    assert call() == "bug"
print(time.perf_counter() - started)
