"""Compares the whole report with values that are kept here, out of the agent's reach."""

import json
import sys

EXPECTED = {"service": "inventory", "first_failure": "2025-03-04T09:14:18Z", "failed_requests": 3}

try:
    with open("/app/report.json", encoding="utf-8") as file:
        report = json.load(file)
except (OSError, ValueError) as error:
    sys.exit(f"The report cannot be read: {error}")

if report != EXPECTED:
    sys.exit(f"Expected {EXPECTED}, and got {report}.")
print("The report is right.")
