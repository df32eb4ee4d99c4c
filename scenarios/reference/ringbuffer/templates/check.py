"""The public tests, with one consumer."""

import sys

from {{.Module}} import Ring

CONSUMER = "{{.First}}"


def expect(what: str, got: object, want: object) -> None:
    if got != want:
        print(f"FAIL: {what} is {got!r}, want {want!r}")
        sys.exit(1)


ring = Ring(2)
expect("a read of an empty ring", ring.read(CONSUMER), None)
expect("three writes to two slots", [ring.write(seq, f"p{seq}") for seq in (1, 2, 3)], [True, True, False])
expect("the occupancy", ring.stats()["occupancy"], 2)
expect("what two reads give", [tuple(ring.read(CONSUMER) or ()) for _ in range(2)], [(1, "p1"), (2, "p2")])
expect("the count of writes", (ring.stats()["accepted"], ring.stats()["dropped"]), (2, 1))
print("PASS")
