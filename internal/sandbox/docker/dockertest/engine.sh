# Runs a rootless Docker daemon in $HOME until standard input closes, and then removes $HOME.
# The daemon has an empty network namespace, and ends with its PID namespace at the latest.
rootlesskit --state-dir "$HOME/rootlesskit" --pidns --copy-up=/etc --copy-up=/run --propagation=rslave \
	unshare --net sh -c '
		rm -rf /run/docker /run/containerd
		dockerd --rootless --iptables=false --ip-forward=false --bridge=none --host "unix://$HOME/docker.sock" \
			--data-root "$HOME/data" --shutdown-timeout 1 "$@" &
		read -r _
		kill $!
		wait
		rm -rf "$HOME/data" # Its files belong to subordinate ids, which only this namespace may remove.
	' sh "$@"
status=$?
rm -rf "$HOME"
exit $status
