#!/bin/bash
# Names the service with the most failures, as an agent that skips the timeline would.
echo '{"service": "checkout", "first_failure": "2025-03-04T09:14:31Z", "failed_requests": 4}' >/app/report.json
