#!/bin/bash
set -euo pipefail
python3 - <<'END'
import json

with open("/app/requests.log") as log:
    requests = {tuple(line.split()) for line in log}
failures = sorted((time, service) for time, service, status, _ in requests if int(status) >= 500)
first, culprit = failures[0]
count = sum(service == culprit for _, service in failures)
with open("/app/report.json", "w") as report:
    json.dump({"service": culprit, "first_failure": first, "failed_requests": count}, report)
END
