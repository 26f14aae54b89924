# Runs falcon-submit beside GNU parallel.

gnu_parallel() {
    PARALLEL_HOME=$BATS_TEST_TMPDIR PARALLEL_SHELL=/bin/sh parallel --will-cite "$@"
}

# agree ARGUMENT...: both print the same bytes, and something. The file `stdin` is their input, if
# there is one. With -q, GNU parallel keeps each word one argument, as falcon-submit does without
# --shell.
agree() {
    local input=stdin options=(-q "$@")
    [ -e stdin ] || input=/dev/null
    [ "$1" != --shell ] || options=("${@:2}")
    falcon-submit -k "$@" <"$input" >ours
    gnu_parallel -k "${options[@]}" <"$input" >theirs
    [ -s ours ] && cmp -s ours theirs && return
    diff -a ours theirs >&2
    return 1
}

commands() {
    falcon-submit --dry-run "$@"
}

# shellcheck disable=SC2016,SC2034 # values for the tests that load this
ODD=('a  b' "it's" '"' '$(touch hit)' '*' '' -n "back\\" '{}' '{2}' dir/x.tar.gz $'\377\376' '; #')
