#!/usr/bin/env bats
# Input that is endless, huge, or small and stands for something huge.

load ../support/common

# refused TEXT ARGUMENT...: within 300 MB. ASan cannot start under a cap on memory.
refused() (
    grep -q __asan_init "$BUILD/bin/a2a-plan" || ulimit -v 300000
    fails 2 "$1" a2a-plan "${@:2}"
)

repeat() {
    yes "$2" | head -n "$1"
}

@test "a fabric beyond the limits is refused before it takes the memory" {
    long=$(printf %0513d 0)
    refused 'limit of 32 MiB' topo - < <(seq -f "SwitchName=s%g Nodes=${long:13}[1-49000]" 1000)
    refused 'more hosts than the limit of 49,151' topo - < <(lines 'SwitchName=s Nodes=a[1-30000]' 'SwitchName=t Nodes=b[1-30000]')
    refused 'more switches than the limit of 32,767' topo - < <(seq -f SwitchName=s%g 40000)
    refused 'the limit is 16,384 unless' topo - < <(seq -f SwitchName=s%g 16384 && echo SwitchName=t Nodes=h)
    refused 'stdin:81919: there are more nodes than the limits' topo - < <(seq -f 'Hca 1 "%g"' 90000)
    for text in "SwitchName=$long" "SwitchName=s Nodes=$long" "Switch 1 \"$long\""; do
        refused 'limit of 512 bytes' topo - <<<"$text"
    done
    a2a-plan topo --sft 2,2,2 | sed "s/leaf0/$long/g" | a2a-plan topo - | grep -q "$long"
    { echo '{"hosts":[' && repeat 4100000 '{},'; } | tr -d '\n' >values
    refused 'limit of 8,000,000' topo values
    refused 'limit of 8,000,000' check values
    refused 'depth limit of 2048' topo - < <(echo '{"hosts":' && repeat 100000 '[')
}

@test "so is a dump without an end" {
    refused 'without data than the limit' topo - < <(yes '')
    refused 'this is no fabric' topo - < <(yes)
    refused 'longer than the limit' topo - < <(yes "vendid=$(printf %0200d 0)")
    refused 'more ports than the limits' topo - < <(echo 'Switch 1 "a"' && yes '[1] "b"[1]')
    refused 'more nodes than the limits' topo - < <(seq -f 'CA: %.0f:' inf)
}

@test "so is a list" {
    tree=(topo --sft '2,2,2')
    refused 'longer than the limit' "${tree[@]}" --hosts - < <(yes h0)
    refused 'more failures than the limit' "${tree[@]}" --failures - < <(yes h0)
    refused 'without data than the limit' "${tree[@]}" --hosts - < <(yes '')
    refused 'no line names a node' "${tree[@]}" --hosts - < <(yes 'a title')
    refused 'stdin:65537: there are more failures' "${tree[@]}" --failures - < <(repeat 70000 h0)
    refused 'limit of 4,096 bytes' "${tree[@]}" --failures - < <(repeat 100000 : | tr -d '\n')
    refused 'stdin:8193: there are more patterns' "${tree[@]}" --hosts - < <(repeat 9000 '*')
    refused 'limit of 8' "${tree[@]}" --hosts - < <(repeat 100000 '[1]' | tr -d '\n')
    refused 'more hosts are missing' "${tree[@]}" --drop-unreachable --hosts 'a[1-49151],b'
}

@test "so is a plan" {
    refused 'more phases than the limit of 67108864' check - <<<'{"phases":2000000000}'
    a2a-plan plan --sft 2,1,1 | sed '1!d; s/"phases":1/"phases":60000000/' >start
    refused 'limit of 65,536' check - < <(cat start && seq -f '{"phase":%.0f,"to":[0],"route":[0]}' 0 inf)
    refused 'more routes than the limit' check - < <(sed 's/]}$//' start && yes ',[]')
    refused 'more items than the limit of 32768' check - < <(echo '{"routes":[[' && yes 0,)
    refused 'more members than the limit of 64' check - < <(echo '{' && seq -f '"%.0f":0,' inf)
    ! grep -q __asan_init "$BUILD/bin/a2a-plan" || return 0
    refused 'a NUL byte' check /dev/zero
    refused 'the routes take more than the limit of 73 MiB' check - < <(echo '{"routes":[' && yes '[0,1,2,3,4,5],')
    refused 'longer than the limit of 73 MiB' check - < <(tr '\0' ' ' </dev/zero)
}

@test "a plan's routes take little memory, and a host may be listed for each of its cores" {
    a2a-plan plan --sft 2,2,2 -o plan
    { sed '1!d; s/]}$//' plan && repeat 1500000 ',[0,2]' && echo ']}'; } | tr -d '\n' >large
    sed '1s/.*//' plan >>large
    grep -q __asan_init "$BUILD/bin/a2a-plan" || ulimit -v 100000
    has "$(a2a-plan check large)" 'the plan holds'
    same "$(repeat 200000 h8191 | a2a-plan topo --sft 2,64,128 --hosts - | jq -c '[.hosts[].name]')" '["h8191"]'
}
