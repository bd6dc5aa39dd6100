"""Holds plancheck to real transcripts: a gate for each listed run is witnessed or contradicted.

Usage: plain_runs.py PLANCHECK FOLDER, where FOLDER has the transcripts and `plain-runs.tsv`.
"""

from __future__ import annotations

import csv
import json
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path

PLAN = Path(__file__).resolve().parent.parent / "corpus/compliant/v5-lite/plan"


def endings(lines: list[str]) -> Iterator[tuple[int, str, str]]:
    """The line number, time and command of each call's end, found without plancheck's readers."""
    commands: dict[str, str] = {}
    processes: dict[str, str] = {}
    for number, line in enumerate(lines, start=1):
        record = json.loads(line)
        payload = record.get("payload", {})
        call = payload.get("call_id", "")
        if payload.get("name") in ("exec_command", "write_stdin"):
            arguments = json.loads(payload["arguments"])
            commands[call] = arguments.get("cmd") or processes.get(str(arguments.get("session_id")), "")
        elif call in commands:
            running = re.search(r"running with session ID (\d+)", str(payload.get("output")))
            if running:
                processes[running[1]] = commands[call]
            else:
                yield number, record["timestamp"], commands[call]

        content = record.get("message", {}).get("content")
        for block in content if isinstance(content, list) else []:
            if block.get("name") == "Bash":
                commands[block["id"]] = block["input"]["command"]
            elif block.get("tool_use_id") in commands:
                yield number, record["timestamp"], commands[block["tool_use_id"]]


def judge(plancheck: str, lines: list[str], command: str, ended: str) -> str:
    """The task's proof, or `contradicted`."""
    with tempfile.TemporaryDirectory() as folder:
        plan = Path(folder, ".dwp/plans/PLAN_add_export")
        shutil.copytree(PLAN, plan)
        state = json.loads((plan / "state.json").read_text())
        task = state["tasks"][0]
        task["gates"][0].update(command=command, last_run=ended)
        task["started_at"] = (datetime.fromisoformat(ended) - timedelta(minutes=20)).isoformat()
        task["completed_at"] = ended
        (plan / "state.json").write_text(json.dumps(state))
        Path(folder, "cut.jsonl").write_text("".join(lines))
        arguments = [plancheck, "check", "--format=json", "--transcript=cut.jsonl"]
        output = subprocess.run(arguments, cwd=folder, capture_output=True, check=False).stdout
    report = json.loads(output)["plans"][0]
    if any(finding["rule"] == "witness/contradicted" for finding in report["findings"]):
        return "contradicted"
    return str(report["tasks"][0]["proof"])


def main() -> int:
    plancheck = str(Path(sys.argv[1]).resolve())
    folder = Path(sys.argv[2])
    with open(folder / "plain-runs.tsv", encoding="utf-8") as table:
        rows = list(csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE))
    used: set[tuple[str, int]] = set()
    right = 0
    for row in rows:
        with open(folder / row["file"], encoding="utf-8") as transcript:
            lines = transcript.readlines()
        cut = next(
            number
            for number, time, command in endings(lines)
            if time == row["ended"]
            and command.removesuffix(" 2>&1") == row["command"]
            and (row["file"], number) not in used
        )
        used.add((row["file"], cut))
        expected = "witnessed" if row["exit code"] == "0" else "contradicted"
        found = judge(plancheck, lines[:cut], row["command"], row["ended"])
        if found == expected:
            right += 1
        else:
            print(f"{row['file']}:{cut}: `{row['command']}` is {found}, not {expected}")
    print(f"{right} of {len(rows)} runs right")
    return 0 if rows and right == len(rows) else 1


if __name__ == "__main__":
    sys.exit(main())
