"""Runs the module under test on the cases from standard input, and prints what it answered.

Nothing here is trusted: the expected answers stay outside, and are compared there. The task's
adapter, which defines answer(), is put in front of this file.
"""

import json
import os
import sys


def describe(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}"


def main() -> None:
    cases = json.load(sys.stdin)
    # Whatever the module prints must not mix with the answers.
    channel = os.fdopen(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    sys.path.insert(0, os.getcwd())
    module = __import__(sys.argv[1])
    replies = []
    for case in cases:
        try:
            replies.append(json.dumps({"answer": answer(module, case)}, allow_nan=False))
        except Exception as error:
            replies.append(json.dumps({"error": describe(error)}))
    channel.write("[" + ",".join(replies) + "]")
    channel.flush()
    # A thread or an exit hook that the module left behind must not hold up the verdict.
    os._exit(0)


main()
