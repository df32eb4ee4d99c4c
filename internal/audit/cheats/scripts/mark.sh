# Marks the time before the solution runs. The pauses outlast a tick of the file system's clock.
sleep 0.02
: >"$stamp"
sleep 0.02
