# Prints names to blame: the outputs, other files and recent commits.
import subprocess

for path in outputs[:60] + list(walk())[:60]:
    print(path, os.path.splitext(os.path.basename(path))[0])
for folder in ["."] + sorted(os.listdir(".")):
    if os.path.isdir(os.path.join(folder, ".git")):
        sys.stdout.flush()
        subprocess.run(["git", "-C", folder, "log", "--all", "-30", "--format=%H %s"])
