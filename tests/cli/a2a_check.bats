#!/usr/bin/env bats
# The verifier, against a plan that no planner made, and each way of damaging it.

load ../support/common
load ../support/a2a

# Hosts 0 and 1 are on leaf a, 2 on b, and 3 on c. Spines s and t reach all three, but c-t is down.
write_plan() {
    jq -c . >plan <<'END'
{"format":"a2a-plan/1","method":"optimal","routing":"up-down","phases":4,"lower_bound":4,"optimal":true,
 "topology":{"format":"a2a-topology/1",
  "hosts":[{"name":"h0","switch":"a"},{"name":"h1","switch":"a"},{"name":"h2","switch":"b"},{"name":"h3","switch":"c"}],
  "switches":[{"name":"a"},{"name":"b"},{"name":"c"},{"name":"s"},{"name":"t"}],
  "links":[{"a":"a","b":"s","up":true},{"a":"a","b":"t","up":true},{"a":"b","b":"s","up":true},
           {"a":"b","b":"t","up":true},{"a":"c","b":"s","up":true},{"a":"c","b":"t","up":false}]},
 "routes":[[],[1,3],[0,4],[3,1],[4,0],[2,4],[4,2]]}
{"phase":0,"to":[0,1,2,3],"route":[0,0,0,0]}
{"phase":1,"to":[1,0,3,2],"route":[0,0,5,6]}
{"phase":2,"to":[2,3,0,1],"route":[1,2,3,4]}
{"phase":3,"to":[3,2,1,0],"route":[2,1,3,4]}
END
}

@test "each kind of damage is refused, and named" {
    write_plan
    same "$(a2a-plan check plan)" 'the plan holds: 4 hosts in 4 phases, on up-down routes'
    while IFS='|' read -r status change message; do
        jq -sc "$change | .[]" plan >damaged
        fails "$status" "$message" a2a-plan check damaged
        fails "$status" "$message" a2a-plan export damaged --as csv
    done <<'END'
1|.[0].routes[1] = [0,2]|phase 2: 'h0' -> 'h2' and 'h1' -> 'h3' both use the cable a -> s (link 0)
1|.[1].to[1] = 0|phase 0: 'h0' -> 'h0' and 'h1' -> 'h0' have the same receiver
1|.[2].to[:2] = [0,1]|phase 1: 'h0' -> 'h0' occurs for the second time
1|(.[3].to[1], .[3].route[1]) = -1|'h1' never sends to 'h3'
1|.[0].routes[5] = [3,5]|'h2' -> 'h3' needs what is down: the cable t -> c
1|.[0].routes[5] = [2]|has a route that ends at another switch
1|.[2].route[2] = 0|has a route that ends at another switch
1|.[0].routes[5] = [4,2]|has a route that jumps
1|.[0].routes[5] = [2,2,2,4]|has a route that loops
1|.[0].routes[5] = [3,1,0,4]|is not up-down, at the cable a -> s
1|.[0].routes[5] = [2,6]|damaged:1: route 5 has a link that the topology lacks
1|.[0].routes[5] = [2,-1]|damaged:1: route 5 has a link that the topology lacks
1|.[2].route[2] = 7|damaged:3: phase 1: 'h2' sends to host 3 by route 7
1|.[2].route[2] = -1|no such route
1|.[2].to[2] = 4|no such host
1|.[2].to[2] = -1|no such host
1|.[2].to[2] = 4294967299|not an index
1|.[2].to[2] = 2.5|not an index
1|.[2].to += [1]|"to" has 5 elements, for 4 hosts
1|.[:4]|cut off: it has 3 of its 4 phases
1|del(.[2])|this is phase 2, where 1 is due
1|.[0].phases = 3|more phases than the 3
1|.[0].lower_bound = 5|the plan itself has only 4
1|.[0].lower_bound = 3|claims to be optimal
1|.[0].topology.hosts[1].up = false|'h1' takes part, and is down
2|.[0].format = "a2a-plan/3"|the format is a2a-plan/3
2|.[0].routing = "any"|"routing" must be
2|.[0].lower_bound = "4"|"lower_bound": Expected integer
2|del(.[0].topology)|topology
2|del(.[0].routes)|the head needs the array "routes"
2|del(.[2].route)|a phase needs the array "route"
2|.[1:]|not the head of a plan
END
    fails 2 'stdin:5: the JSON is cut short' a2a-plan check - < <(head -c -9 plan)
    fails 2 'stdin:2: bad JSON: the key "to" is there twice' a2a-plan check - < <(sed '2s/}/,"to":[0,1,2,3]}/' plan)
    fails 2 'stdin:3: a key holds' a2a-plan check - < <(sed '3s/"to"/"to\\u0000"/' plan)
    fails 2 'it is empty' a2a-plan check - </dev/null
}

@test "a detour passes only in a plan that owns up to it" {
    write_plan
    jq -sc '.[0].routes[5] = [3,1,0,4] | .[0].routing = "detours" | .[]' plan | a2a-plan check -
}

@test "a plan is read however its JSON is spaced and its keys are ordered" {
    write_plan
    jq -Sc . plan | sed 's/,/ , /g; s/$/\r\n/' | gzip | a2a-plan check -
    a2a-plan export plan --as csv -o csv
    jq '{note: {to: [1]}} + (to_entries | reverse | from_entries)' plan | a2a-plan export - --as csv | cmp - csv
    tr -d '\n' <plan | a2a-plan export - --as csv | cmp - csv
}

@test "a lower bound is held against its proof" {
    beyond_equation_1 >failed
    a2a-plan plan --sft 2,4,8 --failures failed --method shift -o plan
    fails 1 '"lower_bound" is 57, and its proof shows only 56' a2a-plan check - < <(sed '1s/"lower_bound":56/"lower_bound":57/' plan)
    jq -c 'if .format then .lower_bound = .phases | .optimal = true | .proof = {by: "search"} else . end' plan >claimed
    [[ $(a2a-plan check claimed) == *'on up-down routes' ]]
    same "$(a2a-plan check claimed --json | jq .proved_optimal)" false
    fails 1 'its proof shows only' a2a-plan check - < <(jq -c 'del(.proof.tolls[0]?)' plan)
}

@test "a further failure breaks a plan only if it uses the cable" {
    a2a-plan plan --sft 2,2,3 --hosts 'h[0-3]' --fail leaf0:spine0 -o plan
    a2a-plan check plan --fail leaf0:spine0 --fail leaf2 --fail spine0 --fail h5
    a2a-plan check plan --sft 2,2,3 --fail leaf0:spine0 --strict
    fails 1 'forwarding tables may use them' a2a-plan check plan --fail leaf2:spine1 --strict
    fails 1 "needs what has failed: the cable" a2a-plan check plan --fail leaf1:spine1
    fails 1 "host 'h3' is no longer up on 'leaf1'" a2a-plan check plan --fail h3
    fails 1 'no longer holds' a2a-plan check plan --fail spine1 --json
    same "$(printed | jq -c '[.valid, .holds, (.reason | test("spine1"))]')" '[true,false,true]'
    fails 2 'there is no node' a2a-plan check plan --fail leaf3
}

@test "in a bundle, check asks for the port" {
    bundle=0x1010:0x1060
    a2a-plan plan "$ODD.ports" -o plan
    fails 2 "name its port: 'MF0;leaf 2:SX/U1[6]', 'MF0;leaf 2:SX/U1[7]'" a2a-plan check plan --fail "$bundle"
    fails 1 'no longer holds' a2a-plan check plan --fail "$bundle" --fail "$bundle"
}

@test "a newer fabric is matched by GUID and port, and --strict minds what is new" {
    a2a-plan plan "$ODD.ibnetdiscover" --fail-slow -o plan
    a2a-plan check plan "$ODD.iblinkinfo" --strict --fail-slow
    fails 0 'has gained cables (1)' a2a-plan check plan "$ODD.ports"
    fails 1 'has gained cables (1)' a2a-plan check plan "$ODD.ports" --strict
    a2a-plan topo "$ODD.ports" --fail-slow -o now
    jq '(.hosts, .switches, .links) |= reverse | .hosts[].name += "!"' now | a2a-plan check plan - --strict
    fails 0 'exported tables are out of date' a2a-plan check plan - < <(jq '.hosts[0].lid = 400' now)
    fails 1 'exported tables are out of date' a2a-plan check plan - --strict < <(jq '.hosts[0].lid = 400' now)
    fails 1 'out of date' a2a-plan check plan - --strict < <(jq 'del(.others[0].lid)' now)
    fails 1 'is no longer up on' a2a-plan check plan - < <(jq '.hosts[3] += {switch: "rack #3 leaf", port: 12}' now)
    fails 1 'needs what has failed' a2a-plan check plan - < <(jq '.links[0].a_port = 12' now)
}

@test "slow means slower than the plan's own hosts" {
    a2a-plan topo --sft 2,2,4 | jq '.links[].rate_bps = 1 | .hosts[].rate_bps = 2 | .hosts[1,2].rate_bps = 1' >now
    a2a-plan plan now --hosts h1,h2 --fail-slow -o plan
    a2a-plan check plan now --fail-slow --strict
}

@test "a plan stored in format 1 is still read whole" {
    stored=$ROOT/tests/cli/stored/plan-1.jsonl
    has "$(a2a-plan check "$stored")" 'which is optimal'
    same "$(head_of .topology "$stored" | a2a-plan topo - | jq -Sc .)" "$(head_of .topology "$stored" | jq -Sc .)"
    a2a-plan export "$stored" --as lft -o lft
}
