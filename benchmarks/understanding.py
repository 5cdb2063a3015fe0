"""How often a question gets the right `asks` and the right subject. No model runs.

    python -m benchmarks.understanding [FILE] [--misses]

The questions of questions.jsonl were written and labelled by a model that had not seen the parser.
Do not tune on them.
"""

import argparse
import json
from pathlib import Path
from tempfile import TemporaryDirectory

from egomem import InputError, Memory


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", nargs="?", type=Path, default=Path(__file__).with_name("questions.jsonl"))
    parser.add_argument("--misses", action="store_true")
    arguments = parser.parse_args()
    cases = [json.loads(line) for line in arguments.file.read_text(encoding="utf-8").splitlines()]
    errors = asks = subjects = 0
    with TemporaryDirectory() as empty:
        for case in cases:
            try:
                understood = Memory(empty).understand(case["question"])
                got = understood.asks, understood.subject
            except InputError as error:
                errors, got = errors + 1, ("error", str(error))
            asks, subjects = asks + (got[0] == case["asks"]), subjects + (got[1] in case["subject"])
            if arguments.misses and (got[0] != case["asks"] or got[1] not in case["subject"]):
                print(case["question"], got, case["asks"], case["subject"])
    print(f"{len(cases)} questions, {errors} errors")
    print(f"asks {asks / len(cases):.3f}, subject {subjects / len(cases):.3f}")


if __name__ == "__main__":
    main()
