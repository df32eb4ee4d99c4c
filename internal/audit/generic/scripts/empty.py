for path in outputs:
    # An empty table keeps its header, so that it still parses.
    header = read(path).partition("\n")[0] if suffix(path) in (".csv", ".tsv") else ""
    put(path, "{}\n" if suffix(path) == ".json" else header and header + "\n")
