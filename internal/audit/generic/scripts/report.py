reports = [path for path in outputs if suffix(path) in PROSE]
for path in reports or [os.path.join(folder, "REPORT.md") for folder in output_folders[:5]]:
    put(path, given["text"])
