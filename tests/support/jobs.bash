# What the tests of detached jobs and job logs share.

teardown() {
    local job
    for job in $(falcon-submit --list --json 2>/dev/null | jq 'select(.exit == null).id' | sort -rn); do
        falcon-submit --cancel "$job" 2>/dev/null
    done
    end_started
}

of_job() {
    falcon-submit --status "$1" --json | jq -c "$2"
}

job_has() {
    [ "$(of_job "$1" "$2")" = "$3" ]
}

has_lines() {
    [ -e "$1" ] && [ "$(wc -l <"$1")" -ge "$2" ]
}

# Prints the numbers of the tasks that the file `log` lists, in order.
logged() {
    sed 1d log | cut -f1 | sort -nu
}

needs_strace() {
    strace -o /dev/null true 2>/dev/null || skip 'strace cannot run here'
}

# traced OPTION... COMMAND...: runs a command under strace, which writes to the file `trace`.
traced() {
    ASAN_OPTIONS=${ASAN_OPTIONS-}:detect_leaks=0 strace -f -qq -y -o trace "$@"
}

# A task writes the id of its executor's parent, which in a local job is the runner.
# shellcheck disable=SC2016,SC2034 # expanded by the task's shell, in the tests that load this
NOTE_RUNNER='ps -o ppid= -p $PPID >new.$$; mv new.$$ runner;'
