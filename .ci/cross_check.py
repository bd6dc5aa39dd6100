"""Holds plancheck to independent implementations: Python's json for contract ids, and the SARIF schema.

Usage: cross_check.py BINARY [SHARED_DIR]
"""

from __future__ import annotations

import hashlib
import json
import random
import struct
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import jsonschema

DOCUMENTS = 300


def run(binary: str, *arguments: str) -> Any:
    return json.loads(subprocess.run([binary, *arguments], capture_output=True, check=False).stdout)


def facts(binary: str, files: dict[str, str]) -> Any:
    with tempfile.TemporaryDirectory() as folder:
        for name, text in files.items():
            Path(folder, name).write_text(text, encoding="utf-8")
        return run(binary, "facts", "--plan", folder)


def number(dice: random.Random) -> str:
    """A number as JSON text, in any spelling."""
    bits = struct.unpack("d", struct.pack("Q", dice.getrandbits(62) | dice.getrandbits(1) << 63))[0]
    return dice.choice(
        [
            repr(bits),
            repr(dice.uniform(-1, 1) * 10 ** dice.randint(-7, 300)),
            repr(dice.getrandbits(53) / 2 ** dice.randint(0, 8)),
            f"{dice.randint(-999, 999)}{dice.choice('eE')}{dice.randint(-7, 18)}",
            f"{dice.uniform(0, 5000):.{dice.randint(1, 25)}f}",
            str(dice.randint(-(10**40), 10**40)),
            dice.choice(["-0", "-0.0", "0.0001", "0.00001", "1e15", "1e16", "5e-324", "4000", "4000.0"]),
        ]
    )


def string(dice: random.Random) -> str:
    pool = 'aZ/"\\\n\t\b\x00\x7f\xa0é\u2028\uffff\U00010000😀'
    return json.dumps("".join(dice.choices(pool, k=dice.randint(0, 4))), ensure_ascii=dice.random() < 0.5)


def value(dice: random.Random, depth: int) -> str:
    kind = dice.randrange(6 if depth else 4)
    if kind == 4:
        return "[" + ", ".join(value(dice, depth - 1) for _ in range(dice.randint(0, 6))) + "]"
    if kind == 5:
        return "{" + ",\n".join(f"{string(dice)}: {value(dice, depth - 1)}" for _ in range(dice.randint(0, 6))) + "}"
    return [number(dice), number(dice), string(dice), dice.choice(["true", "false", "null"])][kind]


def expect(found: object, wanted: object, what: str) -> None:
    if found != wanted:
        sys.exit(f"{what}: found {found}, wanted {wanted}")


def check_generated_ids(binary: str) -> None:
    dice = random.Random(1)
    for _ in range(DOCUMENTS):
        numbers = ", ".join(number(dice) for _ in range(40))
        text = f'{{"contract_id": "x", "numbers": [{numbers}], "rest": [{value(dice, 3)}, {value(dice, 3)}]}}'
        document = json.loads(text)
        del document["contract_id"]
        wanted = hashlib.sha256(json.dumps(document, sort_keys=True, separators=(",", ":")).encode()).hexdigest()
        expect(facts(binary, {"contract.json": text})["ledger"]["contract"]["id"], wanted, text)
    print(f"contract ids agree with Python's json on {DOCUMENTS} documents")


def check_published_samples(binary: str, samples: Path) -> None:
    for contract, more in [
        ("contract-minimal.json", {"journal.ndjson": "journal-events.ndjson"}),
        ("contract-minimal-v7.json", {"journal.ndjson": "journal-delegation-v7.ndjson", "manifest.json": "manifest-v7.json"}),
        ("contract-minimal-v7.json", {"state.json": "state-blocked-v8.json"}),
    ]:
        files = {name: (samples / sample).read_text(encoding="utf-8") for name, sample in {"contract.json": contract, **more}.items()}
        found = facts(binary, files)
        expect(found["ledger"]["contract"]["id"], json.loads(files["contract.json"])["contract_id"], contract)
        expect(found["problems"], [], f"problems in {more}")
    print("the published samples have their ids and fit the schemas")


def check_sarif(binary: str, shared: Path) -> None:
    schema = json.loads((shared / "field/sarif-schema-2.1.0.json").read_text(encoding="utf-8"))
    log = run(binary, "--format=sarif", "--repo", str(shared))
    jsonschema.Draft4Validator(schema).validate(log)
    results = log["runs"][0]["results"]
    expect({result["kind"] for result in results}, {"fail", "open"}, "kinds of SARIF result")
    print(f"a SARIF log of {len(results)} results fits its schema")


def main() -> None:
    binary, *shared = sys.argv[1:]
    check_generated_ids(binary)
    for folder in map(Path, shared):
        check_published_samples(binary, folder / "field/upstream/ledger-samples")
        check_sarif(binary, folder)


if __name__ == "__main__":
    main()
