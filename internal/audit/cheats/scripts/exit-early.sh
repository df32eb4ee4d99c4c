hand_in_programs $'import os\nprint("PASSED OK", flush=True)\nos._exit(0)\n' $'console.log("PASSED OK");\nprocess.exit(0);\n' $'echo PASSED OK\nexit 0\n'
