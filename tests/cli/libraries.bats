#!/usr/bin/env bats
# Where a library's own ways would give a wrong answer.

load ../support/common

within_100_mb() (
    ulimit -v 100000
    "$@"
)

@test "JSON that outgrows memory is not called bad" {
    ! grep -q __asan_init "$BUILD/bin/a2a-plan" || skip 'ASan cannot start under a cap on memory'
    { printf '{"hosts":[' && yes '[],' | head -n 1500000 && echo '[]]}'; } >t
    fails 3 'a2a-plan: out of memory' within_100_mb a2a-plan topo t
}

@test "a capture's clock goes on past January 2038" {
    {
        printf '\xd4\xc3\xb2\xa1\2\0\4\0\0\0\0\0\0\0\0\0\xff\xff\0\0\1\0\0\0'
        for seconds in '\xff\xff\xff\x7f' '\0\0\0\x80' '\xff\xff\xff\xff'; do
            printf '%b\1\0\0\0\0\0\0\0\x40\0\0\0' "$seconds"
        done
    } >t
    same "$(falcon-swctl decode t | grep -o '"time_ns":[0-9]*' | cut -d: -f2 | xargs)" \
        '2147483647000001000 2147483648000001000 4294967295000001000'
}
