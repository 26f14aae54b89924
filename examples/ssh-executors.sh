#!/bin/sh
# Starts an executor on each host, and gives it the key if it has none:
#     ssh-executors.sh head:7411 node1 node2
# Falcon must be on each host's PATH. The executors leave after IDLE without a task.
set -eu
switch=${1:?usage: ssh-executors.sh HOST:PORT HOST...}
shift
for host; do
    # shellcheck disable=SC2029 # the switch and IDLE are this side's
    ssh "$host" "
        set -e
        dir=\${FALCON_DIR:-\$HOME/.local/state/falcon}
        (umask 077 && mkdir -p \"\$dir\" && { [ -e \"\$dir/key\" ] || cat >\"\$dir/key\"; })
        setsid -f falcon-exec --switch '$switch' --idle-timeout '${IDLE:-1h}' </dev/null >>\"\$dir/exec.log\" 2>&1
    " <"${FALCON_DIR:-$HOME/.local/state/falcon}/key"
done
