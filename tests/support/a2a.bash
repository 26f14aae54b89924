# What the tests of a2a-plan share. Load common first.
# shellcheck disable=SC2034 # read by the tests

# Dumps of one simulated fabric that has every oddity: 14 hosts, of which one is on a spine, two
# share a description and two are ports of one adapter; an aggregation node; an empty leaf; bundles;
# a cable between leaves, one from a switch to itself, and a slow one. Its LMC is 2.
ODD=$ROOT/tests/cli/fabrics/odd

# head_of JQ-FILTER [PLAN]
head_of() {
    sed -n 1p "${2:-plan}" | jq -c "$1"
}

# planned JQ-FILTER ARGUMENT...: makes ./plan, checks it, and prints part of its head.
planned() {
    a2a-plan plan "${@:2}" -o plan && a2a-plan check plan >/dev/null && head_of "$1"
}

# uplinks LEAF COUNT: as failures.
uplinks() {
    seq -f "$1:spine%g" 0 $(($2 - 1))
}

# Failures of SFT(2;4,8) that put equation 1 out of reach.
beyond_equation_1() {
    echo leaf0:spine0
    seq -f leaf%g:spine1 1 7
}

# tree_dump NAME=VALUE...: an ibnetdiscover dump; tree_dump.awk lists the names.
tree_dump() {
    awk "${@/#/-v}" -f "$ROOT/tests/support/tree_dump.awk"
}

# rated JQ-FILTER FABRIC [ARGUMENT]...: exports ./plan as ./lft, and prints part of its score.
rated() {
    a2a-plan export plan --as lft -o lft 2>/dev/null && a2a-plan score "${@:2}" --tables lft --json | jq -c "$1"
}
