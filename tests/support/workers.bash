# What the tests of warm workers share.
# shellcheck disable=SC2016 # expanded by the workers' shells

# worker BODY [START [END]]: writes the program ./w, which runs BODY for each value $v. Each worker
# adds its id to the file `starts`.
worker() {
    printf '#!/bin/sh\n%s\necho $$ >>starts\n%s\nwhile IFS= read -r v; do\n%s\ndone\n%s\n' \
        "$AWAIT" "${2:-}" "$1" "${3:-}" >w
    chmod +x w
}

start_count() {
    wc -l <starts
}

# Succeeds if every process that these files list is gone.
all_gone() {
    local id
    while read -r id; do
        is_gone "$id" || return
    done < <(cat "$@")
}

# What the last `fails` printed on stderr.
said() {
    cat "$BATS_TEST_TMPDIR/stderr"
}

# letters COUNT: prints a line of so many.
letters() {
    head -c "$1" /dev/zero | tr '\0' x
    echo
}
