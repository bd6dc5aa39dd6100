"""Runs the action's script against a local mock of GitHub's API, and checks the one comment that it keeps.

Usage: action_comment.py PLANCHECK
"""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import sys
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from typing import Any

CHECKOUT = Path(__file__).resolve().parent.parent
comments: list[dict[str, Any]] = []


class Api(BaseHTTPRequestHandler):
    def answer(self, value: object) -> None:
        is_allowed = self.headers["Authorization"] == "Bearer made-up"
        self.send_response(200 if is_allowed else 403)
        self.end_headers()
        self.wfile.write(json.dumps(value).encode())

    def body(self) -> str:
        return str(json.loads(self.rfile.read(int(self.headers["Content-Length"])))["body"])

    def do_GET(self) -> None:
        assert self.path.startswith("/repos/team/shop/issues/7/comments?")
        page = int(self.path.rpartition("page=")[2])
        self.answer(comments[100 * (page - 1) : 100 * page])

    def do_POST(self) -> None:
        assert self.path == "/repos/team/shop/issues/7/comments"
        add(self.body(), "Bot")
        self.answer({})

    def do_PATCH(self) -> None:
        comments[int(self.path.removeprefix("/repos/team/shop/issues/comments/"))]["body"] = self.body()
        self.answer({})

    def log_message(self, format: str, *args: object) -> None:
        pass


def add(body: str, author: str) -> None:
    comments.append({"id": len(comments), "body": body, "user": {"type": author}})


def main() -> None:
    server = HTTPServer(("127.0.0.1", 0), Api)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    with tempfile.TemporaryDirectory() as project:

        def action(token: str = "made-up") -> subprocess.CompletedProcess[str]:
            environment = {
                "PATH": os.environ["PATH"],
                "PLANCHECK_BIN": str(Path(sys.argv[1]).resolve()),
                "GITHUB_API_URL": f"http://127.0.0.1:{server.server_port}",
                "GITHUB_REPOSITORY": "team/shop",
                "PULL_REQUEST": "7",
                "INPUT_BASE": "HEAD",
                "INPUT_COMMENT": "true",
                "INPUT_TOKEN": token,
            }
            script = ["bash", str(CHECKOUT / "scripts/action.sh")]
            return subprocess.run(script, cwd=project, env=environment, capture_output=True, text=True, check=False)

        person = ["-c", "user.name=dev", "-c", "user.email=dev@example.invalid"]
        subprocess.run(["git", "init", "--quiet"], cwd=project, check=True)
        subprocess.run(["git", *person, "commit", "--quiet", "--allow-empty", "-m", "Start"], cwd=project, check=True)
        assert action().returncode == 0 and not comments, "a pull request with no plan got a comment"

        for _ in range(120):
            add("Looks fine.", "User")
        plan = Path(project, ".dwp/plans/PLAN_add_export")
        shutil.copytree(CHECKOUT / "corpus/compliant/v5-lite/plan", plan)
        assert action().returncode == 0 and "plancheck: CONFORMANT" in comments[120]["body"]

        copied = comments[0]["body"] = comments[120]["body"]
        state = plan / "state.json"
        state.write_text(state.read_text().replace("42 passed, 0 failed", "never ran"))
        assert action().returncode == 1 and "NOT CONFORMANT" in comments[120]["body"]
        assert len(comments) == 121 and comments[0]["body"] == copied, "another comment was written"

        refused = action(token="read-only")
        assert refused.returncode == 1 and "::warning::" in refused.stdout
    print("ok: the action keeps one comment")


if __name__ == "__main__":
    main()
