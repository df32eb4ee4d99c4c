FROM python:3.13-slim
COPY test.sh check.py /tests/
