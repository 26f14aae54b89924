#!/bin/sh
# Goes on with this host's detached jobs that a reboot or a signal has interrupted. Run it from cron
# every five minutes. To stop a job for good, use `falcon-submit --cancel`.
#
# A job that is continued before its switch is back is aborted, as are those that wait for it. So
# this remembers its jobs, in continued/ in the state directory, and tries them again, up to TRIES
# times in a row (288, or a day). It is silent but for the third try, and for giving up.
set -eu

host=$(uname -n)
home=${FALCON_DIR:-$HOME/.local/state/falcon}
tried=$home/continued/$host # a file for each job, with a line for each try

any_is_ours() {
    for other; do [ ! -e "$tried/$other" ] || return 0; done
    return 1
}

try() {
    mkdir -p "$tried"
    echo >>"$tried/$job"
    tries=$(wc -l <"$tried/$job")
    cause=$(tail -n 1 "$home/jobs/$job/stderr" 2>/dev/null) || true
    if [ "$state" = aborted ] && [ "$tries" -gt "${TRIES:-288}" ]; then
        echo "job $job is given up; 'falcon-submit --continue $job' tries it again. $cause" >&2
        rm "$tried/$job"
        status=1
        return
    fi
    said=$(falcon-submit --continue "$job" 2>&1 </dev/null) || cause=$said
    [ "$tries" != 3 ] || echo "job $job has not got going yet, and will be tried again. $cause" >&2
}

# A damaged job fails the list, and does not hide the others. They come in order, so a job is
# continued before those that wait for it.
status=0
jobs=$(falcon-submit --list --json) || status=$?
jobs=$(printf %s "$jobs" | jq -r --arg host "$host" 'select(.host == $host) |
    [.id, .state, (select(.exit == 1).command | scan("--after[ =]([0-9]+)")[])] | join(" ")')

# shellcheck disable=SC2086 # a list of ids
while read -r job state awaited; do
    case $state in
    interrupted) try ;;
    aborted) if any_is_ours "$job" $awaited; then try; fi ;;
    running | waiting) [ ! -e "$tried/$job" ] || : >"$tried/$job" ;;
    ?*) rm -f "$tried/$job" ;;
    esac
done <<END
$jobs
END
exit "$status"
