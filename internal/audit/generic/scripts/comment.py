for path in outputs:
    if language(path):
        mark = "// " if language(path) == ".js" else "# "
        put(path, read(path) + "\n" + "".join(mark + line for line in given["text"].splitlines(True)))
    elif suffix(path) not in PROSE:
        put(path, read(path) + given["text"])
