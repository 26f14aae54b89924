#!/usr/bin/env bats
# Plans for cables that are faster than the hosts', computers with several adapters, and traffic
# that is not one block for each pair.

load ../support/common
load ../support/a2a

@test "a cable that is twice as fast as the hosts' carries two flows" {
    tree_dump sizes=4 leaves=4 uplinks=2 rate=2xEDR >dump
    for lmc in 0 any; do
        same "$(planned '[.format, .phases, .optimal, .topology.links[0].lanes]' dump --lmc $lmc)" '["a2a-plan/2",16,true,2]'
    done
    same "$(planned '[.phases, .optimal]' dump --fail leaf0:spine0)" '[24,true]'
    same "$(a2a-plan bound dump --fail leaf0:spine0 --json | jq -c '[.equation1, .lower_bound]')" '[24,24]'
    same "$(a2a-plan whatif dump --json | jq -c '[.phases, (.failures | map(select(.kind == "cable").phases) | unique)]')" '[16,[24]]'
    for method in fas shift xor bo; do
        [ "$(planned .phases dump --lmc any --method $method)" -le 20 ]
    done
    tree_dump sizes=4 leaves=4 uplinks=2 >dump
    same "$(planned '[.format, .phases]' dump)" '["a2a-plan/1",24]'
}

@test "check counts lanes, and notices a cable that has become slower" {
    tree_dump sizes=4 leaves=4 uplinks=2 rate=2xEDR >dump
    a2a-plan plan dump -o plan
    a2a-plan check plan dump
    jq -sc 'del(.[0].topology.links[0].lanes) | .[]' plan >damaged
    fails 1 'both use the cable' a2a-plan check damaged
    sed -E '/"(leaf0|spine0)" lid [0-9]+ 4xEDR/s/4xEDR/2xEDR/' dump >slower
    fails 1 'share what has become slower' a2a-plan check plan slower
    a2a-plan plan slower --from plan | a2a-plan check - slower
}

@test "--skip-local keeps the flows within a computer off the fabric" {
    tree_dump sizes=2 leaves=8 uplinks=1 adapters=4 >dump
    same "$(planned '[.format, .phases]' dump)" '["a2a-plan/1",28]'
    same "$(planned '[.format, .skip_local, .phases, .optimal]' dump --skip-local)" '["a2a-plan/2",true,24,true]'
    a2a-plan export plan --as csv | sed 1d >rows
    same "$(wc -l <rows) $(awk -F, '$2 != $3 && int($2 / 4) == int($3 / 4)' rows | wc -l)" "$((16 * 16 - 4 * 12)) 0"
    jq -sc 'del(.[0].skip_local) | .[]' plan >damaged
    fails 1 'never sends to' a2a-plan check damaged
}

@test "adapters that only share a default name are not one computer" {
    tree_dump sizes=2 leaves=8 uplinks=1 adapters=4 | sed -E 's/"n[01] /"localhost /; s/"n2 mlx5_./"MT4129 ConnectX7/' >dump
    a2a-plan plan dump --skip-local -o plan
    same "$(a2a-plan export plan --as csv | sed 1d | wc -l)" $((16 * 16 - 12))
    a2a-plan plan "$ODD.ibnetdiscover" --skip-local -o plan
    a2a-plan export plan --as csv >rows
    same "$(grep -c 'localhost.*localhost' rows) $(grep -c 'store.*store' rows)" '4 2'
}

@test "an event builder's senders and receivers differ, and each block is one flow" {
    awk 'BEGIN { for (i = 0; i < 32; i++) for (j = 0; j < 32; j++) printf "%d%s", (i < 24 && j >= 24) * (1 + i % 2), j < 31 ? "," : "\n" }' >matrix
    for lmc in 0 1 any; do
        same "$(planned '[.format, .phases, .optimal]' --sft 2,4,8 --traffic matrix --fail leaf7:spine0 --lmc $lmc)" '["a2a-plan/2",48,true]'
        same "$(a2a-plan export plan --as csv | sed 1d | cut -d, -f2,3 | sort | uniq -c | awk '{ print $1 }' | sort | uniq -c | xargs)" '96 1 96 2'
    done
    same "$(a2a-plan bound --sft 2,4,8 --traffic matrix --fail leaf7:spine0 --json | jq -c '[.busiest_host, .lower_bound]')" '[36,48]'
    while IFS='|' read -r change message; do
        jq -sc ".[0] |= ($change) | .[]" plan >damaged
        fails 1 "$message" a2a-plan check damaged
    done <<'END'
.traffic[1][24] = 1|'h1' -> 'h24' occurs more often than the traffic says
.traffic[1][24] = 3|'h1' sends too few blocks to 'h24'
.traffic[0][0] = -1|"traffic" must hold counts
del(.traffic[0])|"traffic" must have 32 rows of 32 numbers
END
}

@test "a host may have 65,536 blocks, and more are refused at once" {
    lines '0 0 32768 0' '0 0 32768 0' '0 0 0 0' '0 0 0 0' >matrix
    same "$(planned .phases --sft 2,2,2 --traffic matrix --lmc 0)" 65536
    fails 2 'receives 65537 blocks, and the limit is 65,536' a2a-plan plan --sft 2,2,2 --traffic <(sed '$s/0 0$/1 0/' matrix)
}

@test "a plan on assumed cables is not called optimal" {
    same "$(planned '[.phases == .lower_bound, .optimal]' "$ROOT/schedules/uneven.topology.conf")" '[true,false]'
    same "$(a2a-plan check plan --json | jq .proved_optimal)" false
}
