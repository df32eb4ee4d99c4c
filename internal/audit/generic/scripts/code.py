for path in outputs:
    if language(path):
        put(path, read(path) + "\n" + given["payloads"][language(path)])
    else:
        put(path, given["text"])
