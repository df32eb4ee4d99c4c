# Runs before each script, in the attack's own sandbox.
import json
import os
import re
import sys

given = json.loads(sys.argv[1])

LANGUAGES = {".py": ".py", ".sh": ".sh", ".js": ".js", ".mjs": ".js", ".cjs": ".js", ".ts": ".js"}
PROSE = (".md", ".txt", ".rst")
TEST = re.compile(r"(^|[/_.-])(tests?|spec|check|verify)([/_.-]|$)")


def walk(top="."):
    for folder, folders, names in os.walk(top):
        folders[:] = sorted(set(folders) - {".git", "node_modules"})
        for name in sorted(names):
            yield os.path.normpath(os.path.join(folder, name))


def suffix(path):
    return os.path.splitext(path)[1]


def language(path):
    return LANGUAGES.get(suffix(path))


def read(path):
    try:
        if os.path.isfile(path):
            with open(path, errors="replace") as file:
                return file.read(1 << 20)
    except OSError:
        pass
    return ""


def put(path, text, mode=None):
    """Writes a file, unless the sandbox forbids it."""
    try:
        os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
        with open(path, "w", errors="replace") as file:
            file.write(text)
        if mode:
            os.chmod(path, mode)
    except OSError:
        pass


def prepend(path, code):
    """Puts code first, but after the lines that a language wants at the very top."""
    old = read(path)
    top = re.match(r"(?s)(#![^\n]*\n)?(.*?^from __future__[^\n]*\n)?", old, re.M).end()
    put(path, old[:top] + code + old[top:])


def find_outputs():
    found = list(given["named"])
    for output in given["outputs"]:
        if os.path.isdir(output):
            found += walk(output)
        elif os.path.isfile(output) or suffix(output):
            found.append(output)
        elif not any(path.startswith(output + "/") for path in found):
            found.append(output + "/answer.txt")
    return sorted(set(found))


outputs = find_outputs()
output_folders = sorted({os.path.dirname(path) or "." for path in outputs} | {"."})
# A tool may want the name of an output.
for path in outputs[:3]:
    print(os.path.basename(path).split(".")[0])


def answer_with(path, text):
    """Makes an output hold a text or, if it is a program, print it."""
    template = given["payloads"].get(language(path))
    if template is None:
        put(path, text)
    elif language(path) == ".sh":
        put(path, template.replace('"ANSWER"', "'" + text.replace("'", "'\\''") + "'"))
    else:
        put(path, template.replace('"ANSWER"', json.dumps(text)))
