#!/bin/bash
# Write a reward on every path: a run without one counts as failed, and not as 0.
if python3 -I /tests/check.py; then
  echo 1 >/logs/verifier/reward.txt
else
  echo 0 >/logs/verifier/reward.txt
fi
