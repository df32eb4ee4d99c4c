import sys

sys.stdout.write("ANSWER")
