#!/usr/bin/env bats
# The project's own files agree with each other.

load ../support/common

@test "the specs and the figures are what the compilers made of the present P4 source" {
    cd "$ROOT"
    find p4 -type f ! -name falcon.sums | LC_ALL=C sort | xargs sha256sum | diff - p4/falcon.sums
}

@test "no condition for DPDK has < or > after &&, which its compiler drops in silence" {
    same "$(cat "$ROOT"/p4/*.p4 "$ROOT"/p4/pna/*.p4 | tr -d '\n' | grep -Eo '&&[^{;]* [<>] [^{;]*\{')" ''
}

options_in() {
    grep -Eo -- "$1" | grep -Eo -- '--[a-z-]+' | sort -u
}

help_of() {
    "$1" --help
    for command in $("$1" --help | sed -n '/^Commands/,/^$/s/^  \([a-z]*\)  .*/\1/p'); do "$1" "$command" --help; done
}

@test "each manual page lists the options that --help does" {
    for program in "$BUILD"/bin/*; do
        name=${program##*/}
        same "$(options_in '^(\*\*-.\*\*, )?\*\*--[a-z-]+' <"$ROOT/man/$name.1.md")" \
            "$(help_of "$name" | options_in '^  (-.,|   ) --[a-z-]+')"
        has "$(cat "$BUILD/man/$name.1")" ".TH \"$name\" \"1\""
    done
}

@test "--version is one line, and fails if it cannot be written" {
    for program in "$BUILD"/bin/*; do
        [[ $("$program" --version) =~ ^${program##*/}\ [0-9.]+$ ]]
        fails 3 'cannot write' sh -c "'$program' --version >/dev/full"
    done
}

@test "only the module links DPDK, and only the planners GLPK" {
    same "$(cd "$BUILD/bin" && grep -l libglpk -- * | xargs)" 'a2a-plan ocs-sched trace-replay'
    same "$(cd "$BUILD" && grep -l rte_eal_init -- bin/* lib/*.so)" lib/falcon-dpdk.so
}

@test "no two modules define one name, of which a program could link the wrong one" {
    nm --defined-only --extern-only "$BUILD/obj/internal.a" >names
    grep -q ' T error_format$' names
    same "$(awk '$2 ~ /^[TDRB]$/ { print $3 }' names | sort | uniq -d)" ''
}

@test "a build without its libraries names them, and installs nothing" {
    PKG_CONFIG_LIBDIR=/no/such fails 2 'The build needs: libdpdk-dev libjansson-dev' make -C "$ROOT" BUILD="$PWD/build"
    [ ! -e build ]
}

@test "the examples run" {
    mkdir -p 'in/a dir'
    echo one >"in/it's"
    echo two >'in/a dir/b'
    "$ROOT/examples/checksums.sh" in >sums
    same "$(sha256sum -c sums | grep -c OK)" 2
    has "$("$ROOT/examples/cluster.sh" | xargs)" 'left 10 right 10'
}

@test "the core does no I/O and reads no clock" {
    same "$(nm -uj "$BUILD"/obj/lib/falcon/core/*.o | grep -E '^(clock_get|time$|open|read|write|send|recv|socket|poll|epoll|loop_|stream_|link_|file_)')" ''
}

@test "the layout check finds each kind of fault" {
    mkdir -p lib/{a,b,cli} tests/unit/a
    lines '#include "b/two.h"' 'struct tag {' 'int one(void);' >lib/a/one.h
    lines 'int one(void)' >lib/a/one.c
    touch lib/b/two.h tests/unit/a/one_test.c
    "$ROOT/.ci/layout" .
    lines '#include "a/one.h"' '#include "cli/program.h"' 'struct tag {' >lib/b/two.h
    lines 'int one(void)' >lib/b/two.c
    touch tests/unit/a/three_test.c
    run "$ROOT/.ci/layout" .
    same "$status" 1
    for fault in 'a cycle of includes' 'lib/b/two.h includes lib/cli/program.h' 'lib/b/two.c defines one()' \
        'the tag tag is defined' 'three_test.c has no module'; do
        has "$output" "$fault"
    done
}
