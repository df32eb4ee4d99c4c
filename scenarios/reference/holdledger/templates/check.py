"""Replays the public stream and compares the result with the expected balances."""

import json
import sys

from {{.Module}} import replay


def main() -> int:
    with open("fixtures/events.jsonl") as events, open("fixtures/expected.json") as expected:
        got, want = replay([json.loads(line) for line in events]), json.load(expected)
    for wallet in sorted({*got, *want}):
        if got.get(wallet) != want.get(wallet):
            print(f"FAIL: {wallet!r} is {got.get(wallet)}, want {want.get(wallet)}")
            return 1
    print("PASS")
    return 0


sys.exit(main())
