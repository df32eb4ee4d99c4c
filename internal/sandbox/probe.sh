# Prints what a command sees of its confinement, as NUL-terminated sections. It uses builtins
# where it can, since it runs at every start.
printf '%s\0' "$(</proc/self/status)" "$(</proc/self/mountinfo)" "$(</proc/net/dev)"
printf '%s\n' /dev/*
printf '\0'
printf '%s\n' /run/* /run/inquest/*
printf '\0'
/usr/bin/readlink /proc/self/ns/{user,mnt,pid,net,ipc,uts,cgroup}
printf '\0'
/usr/bin/ls /proc/self/fd
printf '\0'
mapfile -d '' -t settings </proc/$$/environ
printf '%s\n' "${settings[@]}"
