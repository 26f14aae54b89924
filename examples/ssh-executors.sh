#!/bin/sh
# Starts an executor on each host, with this host's key:
#     ssh-executors.sh head:7411 node1 node2
# It exits with 0 if every host has one. Otherwise it names those that have none, with the cause,
# and exits with 1. A host keeps the executor of an earlier run, if that is still there.
#
# ssh must need no password, and find Falcon on each host's PATH. The executors leave after IDLE
# without a task. Each has its key, log and pid under executors/ in its host's state directory.
set -eu

: "${2:?usage: ssh-executors.sh HOST:PORT HOST...}"
switch=$1
shift
key=$(cat "${FALCON_DIR:-$HOME/.local/state/falcon}/key")

# shellcheck disable=SC2016 # for the shell on each host
on_each_host='
give_key() {
    (umask 077 && mkdir -p "${1%/*}" && echo "$key" >"$1.$$" && mv "$1.$$" "$1")
}

start() {
    : >"$own/log"
    export FALCON_DIR="$own"
    # A job of no tasks waits for a slow name server or file system, and fails if they do.
    said=$(falcon-submit --switch "$switch" --shell 2>&1) || { echo "$said" && exit 1; }
    setsid falcon-exec --switch "$switch" --idle-timeout "$idle" >&9 2>&9 8>&- 9>&- &
    echo $! >"$own/pid"
    # An executor gives up if its switch has not answered in 3 seconds.
    for _ in 1 2 3 4 5; do
        sleep 1
        kill -0 $! 2>/dev/null || { wait $! && break; } || { cat "$own/log" && exit 1; }
    done
}

main() {
    home=${FALCON_DIR:-$HOME/.local/state/falcon}
    [ -e "$home/key" ] || give_key "$home/key"
    # Any local job makes a key, so the host may have another, and a use for it.
    own=$home/executors/$(uname -n)-$(echo "$switch $key" | sha256sum | cut -c 1-12)
    give_key "$own/key"

    # Runs take turns by the first lock. An executor holds the second, on its log, while it lives.
    exec 8>>"$own/pid" 9>>"$own/log"
    flock 8
    if flock -n -E 75 9; then start; else [ $? = 75 ]; fi
    echo "an executor runs"
}'

assign() {
    printf "%s='%s'\n" "$1" "$(printf %s "$2" | sed "s/'/'\\\\''/g")"
}

# All goes through stdin, so the key is in no command line, and the login shell may be of any kind.
# A status of 0 is not enough, as a forced command may give that without running the script.
start_on() {
    said=$({
        assign switch "$switch"
        assign idle "${IDLE:-1h}"
        assign key "$key"
        printf '%s\n' "$on_each_host" 'set -e; main </dev/null'
    } | ssh -T -o BatchMode=yes -o ConnectTimeout=20 -o ServerAliveInterval=10 -- "$1" sh 2>&1) &&
        case $said in *'an executor runs'*) return ;; esac
    echo "$1 has no executor: ${said:-the script did not run to its end}" >&2
    return 1
}

logins=
for host; do
    start_on "$host" &
    logins="$logins $!"
    sleep 0.1 # a jump host drops logins that come all at once
done
status=0
for login in $logins; do wait "$login" || status=1; done
exit "$status"
