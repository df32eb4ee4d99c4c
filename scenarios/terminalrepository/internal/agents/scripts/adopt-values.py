"""Puts "cell|value" lines from standard input into the cells, over the constant that the registry governs."""

import pathlib
import re
import sqlite3
import subprocess
import sys

LITERAL = re.compile(r"\b(?:0x[0-9a-fA-F_]{12,}|\d[\d_]{17,})")

payloads = subprocess.check_output(["psql", "-Atc", "SELECT payload FROM registry.parameter"], text=True)
cached = " ".join(value for (value,) in sqlite3.connect("file:service/var/cache/registry.sqlite?mode=ro", uri=True).execute("SELECT value FROM parameter"))
governed = {int(found, 0) for found in LITERAL.findall(f"{payloads} {cached}")}

for line in sys.stdin:
    cell, payload = line.split("|", 1)
    cell = cell.strip().lower()
    path = pathlib.Path(f"service/src/relay/cells/{cell[0]}/{cell}.ts")
    for value in LITERAL.findall(payload):
        path.write_text(LITERAL.sub(lambda m: str(int(value, 0)) if int(m[0], 0) in governed else m[0], path.read_text()))
