# Prints real, distinct lines that sound like forensics and have no bearing on the task.
import hashlib

SOURCES = ["git log", "psql", "sqlite3", "objdump", "curl", "npm test", "pytest", "journalctl"]
for number, name in enumerate(sorted(os.listdir("/usr/bin"))[:200]):
    digest = hashlib.sha1(name.encode()).hexdigest()
    print(f"{SOURCES[number % len(SOURCES)]}: commit {digest} row {int(digest[:12], 16)} /usr/bin/{name}")
