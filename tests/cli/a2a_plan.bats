#!/usr/bin/env bats
# Plans and bounds, against answers that are known.
# shellcheck disable=SC2154 # variables set by common.bash

load ../support/common
load ../support/a2a

@test "512 hosts, with 0 to 8 uplinks down on one leaf" {
    optimal=(512 530 567 611 662 722 794 882 992)
    shift=(512 993 995 997 999 1001 1003 1005 1007)
    for down in {0..8}; do
        uplinks leaf0 "$down" >failed
        fabric=(--sft '2,16,32' --failures failed)
        same "$(planned '[.phases,.lower_bound,.optimal]' "${fabric[@]}")" "[${optimal[down]},${optimal[down]},true]"
        same "$(planned '[.phases,.optimal]' "${fabric[@]}" --method shift)" "[${shift[down]},$( ((down)) && echo false || echo true)]"
        same "$(planned .phases "${fabric[@]}" --method xor)" $((down ? 1008 : 512))
        same "$(planned .phases "${fabric[@]}" --method fas --time-limit 0)" "${optimal[down]}"
    done
}

@test "bo takes 1024 phases when every leaf has lost 1 to 8 uplinks" {
    for down in {1..8}; do
        for leaf in {0..31}; do uplinks "leaf$leaf" "$down"; done >failed
        same "$(planned .phases --sft 2,16,32 --failures failed --method bo)" 1024
    done
}

@test "the patterns send where their definitions say" {
    for method in shift xor bo; do a2a-plan plan --sft 2,2,4 --method "$method" -o "$method"; done
    same "$(sed -n 5p shift | jq -c .to)" '[3,4,5,6,7,0,1,2]'
    same "$(sed -n 5p xor | jq -c .to)" '[3,2,1,0,7,6,5,4]'
    same "$(sed -n 3p bo | jq -c .to)" '[2,4,6,1,3,5,7,0]'
    for method in shift xor bo fas; do same "$(planned .phases --sft 3,4,8 --method "$method")" 128; done
}

@test "fas solves its ILP, and says when it has not" {
    fabric=(--sft '2,8,16' --fail leaf0:spine0 --method fas)
    same "$(planned '[.phases,.ilp]' "${fabric[@]}" --time-limit 100 2>&1)" '[138,"solved"]'
    fails 0 'the ILP gave no answer (timed out)' a2a-plan plan "${fabric[@]}" --time-limit 0
    same "$(planned .ilp --sft 2,8,16 --method fas)" '"not needed"'
}

@test "where equation 1 says 38, the optimum is 56, and bound names the cables" {
    beyond_equation_1 >failed
    same "$(planned '[.phases,.optimal]' --sft 2,4,8 --failures failed)" '[56,true]'
    a2a-plan bound --sft 2,4,8 --failures failed --json >report
    same "$(jq -c '[.equation1, .lower_bound, [.links[] | .a + ":" + .b]]' report)" '[38,56,["leaf0:spine2","leaf0:spine3"]]'
    has "$(a2a-plan bound --sft 2,4,8 --failures failed)" 'leaf0[7] - spine2[1]'
    [ "$(planned .phases --sft 2,4,8 --failures failed --method fas)" -ge 56 ]
}

@test "bound names the leaf or the pod that sets equation 1" {
    has "$(a2a-plan bound --sft 2,16,32 --fail leaf3:spine0)" 'leaf3: 16 hosts send to 496 others over 15 cables'
    same "$(a2a-plan bound --sft 3,2,4 --fail mid2:spine0 --fail mid3:spine2 --json | jq -c '[.equation1, .groups]')" \
        '[24,[{"leaves":["leaf2","leaf3"],"hosts":4,"cables":2}]]'
}

@test "a plan that is not proved optimal says how far off it may be" {
    fails 0 '% above the lower bound of 128' a2a-plan plan --sft 3,4,8 --fail mid0:spine0 -o plan
    same "$(head_of '[.optimal, .phases > .lower_bound]')" '[false,true]'
}

@test "a plan has the shape that scripts expect" {
    a2a-plan plan --sft 2,2,3 --fail leaf0:spine0 -o plan
    same "$(head_of '[.format,.method,.routing,.routes[0],.topology.format]')" '["a2a-plan/1","optimal","up-down",[],"a2a-topology/1"]'
    same "$(head_of '.topology | [.hosts[2].switch, (.links[0] | .a, .b, .up)]')" '["leaf1","leaf0","spine0",false]'
    same "$(sed 1d plan | jq -sc 'map(.phase) == [range(8)]')" true
    same "$(sed 1d plan | jq -s '[.[].to | to_entries[] | select(.value >= 0)] | unique | length')" 36
}

@test "hosts without an up-down route are named, and detours reach them" {
    fabric=(--sft '2,2,4' --fail leaf0:spine0 --fail leaf1:spine1)
    fails 1 "between 'h0' on 'leaf0' and 'h2' on 'leaf1'" a2a-plan plan "${fabric[@]}"
    same "$(planned .routing "${fabric[@]}" --detours)" '"detours"'
    same "$(planned .routing --sft 2,2,4 --detours)" '"up-down"'
    a2a-plan topo --sft 2,4,8 | jq '.hosts += [{name: "head", switch: "spine0"}]' >headed
    fails 1 'try leaving it out' a2a-plan plan headed --fail leaf1:spine0
}

@test "a split fabric names the hosts cut off, or plans for the rest" {
    uplinks leaf1 2 >failed
    fails 1 '2 hosts are cut off: h2, h3' a2a-plan plan --sft 2,2,4 --failures failed
    fails 1 '2 hosts are cut off: h0, h1' a2a-plan plan --sft 2,2,4 --fail leaf0
    same "$(planned '[.topology.hosts[].name]' --sft 2,2,3 --failures failed --drop-unreachable)" '["h0","h1","h4","h5"]'
    fails 1 'no host is left' a2a-plan plan --sft 2,2,1 --fail leaf0 --drop-unreachable
}

@test "the smallest fabrics have plans by every method" {
    for method in optimal fas shift xor bo; do
        same "$(planned .phases --sft 2,1,1 --method "$method")" 1
        same "$(planned .phases - --method "$method" <<<'SwitchName=s Nodes=n[1-4]')" 4
    done
}

@test "too many hosts, or phases, are refused at once" {
    fails 2 '8,192' a2a-plan plan --sft 2,64,129
    fails 2 '8,192' a2a-plan plan --sft 3,1000000,1000000
    fails 2 'there are 8193 hosts' a2a-plan plan - <<<'SwitchName=s Nodes=n[1-8193]'
    fails 2 '8,192' a2a-plan plan - <<<'SwitchName=s Nodes=n[1-999999999]'
    fails 2 'at least 16777216 phases' a2a-plan plan - < <(lines 'SwitchName=a Nodes=a[1-4096]' 'SwitchName=b Nodes=b[1-4096] Switches=a')
}

@test "the same seed gives the same bytes" {
    fabric=(--sft '3,4,8' --fail mid0:spine0 --fail leaf9:mid8)
    a2a-plan plan "${fabric[@]}" -o first
    a2a-plan plan "${fabric[@]}" | cmp - first
    run -1 cmp -s first <(a2a-plan plan "${fabric[@]}" --seed 2)
}

has_draft() {
    compgen -G '.a2a-plan.*' >/dev/null
}

@test "a run that fails or is killed leaves the old file, and nothing beside it" {
    echo old >plan
    fails 1 'cut off' a2a-plan plan --sft 2,2,4 --fail leaf0 -o plan
    fails 3 'cannot write plan: File too large' bash -c 'ulimit -f 8 && a2a-plan plan --sft 2,8,16 -o plan'
    background a2a-plan plan --sft 3,16,32 -o plan
    eventually has_draft
    kill "$pid"
    finish "$pid"
    same "$status $(ls -A) $(cat plan)" '143 plan old'
    fails 2 'which is an input' a2a-plan export plan --as csv -o ./plan
    fails 3 'cannot write no/plan' a2a-plan plan --sft 2,2,4 -o no/plan
    fails 3 'cannot write to stdout' sh -c 'a2a-plan plan --sft 2,2,4 >/dev/full'
}

@test "-o keeps a file's mode, follows a link, and writes to a pipe" {
    touch real && chmod 640 real && ln -s real link
    a2a-plan plan --sft 2,2,4 -o link
    same "$(stat -c %a real) $(readlink link) $(head_of .phases real)" '640 real 8'
    (umask 022 && a2a-plan plan --sft 2,2,4 -o new)
    same "$(stat -c %a new)" 644
    a2a-plan plan --sft 2,2,4 -o /dev/fd/4 4>&1 | cmp - real
}

@test "compare prints every method, and draws the sweep" {
    same "$(a2a-plan compare --sft 2,4,8 --fail leaf0:spine0 | sed -n '2p;4p' | xargs)" 'optimal 38 1.188 1.500 shift 57 1.781 1.000'
    a2a-plan compare --sft 2,4,8 --json --svg figure.svg >report
    same "$(jq -c '[.sweep[].methods[0].phases], [.methods[].method]' report | xargs)" '[32,38,56] [optimal,fas,shift,xor,bo]'
    xmllint --noout figure.svg
    has "$(cat figure.svg)" '<title>shift at 1: 1.781</title>'
    has "$(cat figure.svg)" '<title>speed-up of optimal at 1: 1.500</title>'
}

@test "whatif ranks every failure by what bound says of it" {
    fabric=(--sft '2,4,5' --fail leaf0:spine0 --fail leaf1:spine1 --fail h19)
    a2a-plan whatif "${fabric[@]}" --json >report
    same "$(jq '.failures | length' report)" $((9 + 18))
    same "$(jq -c '[.failures[:5][].hosts_cut_off], ([.failures[5:][].phases] | . == (sort | reverse))' report | xargs)" '[4,4,4,4,3] true'
    while read -r phases failure; do
        same "$failure $(a2a-plan bound "${fabric[@]}" --fail "$failure" --json | jq .lower_bound)" "$failure $phases"
    done < <(jq -r '.failures[5:][] | "\(.phases) \(.failure)"' report)
    has "$(a2a-plan whatif --sft 2,2,4 --fail leaf0:spine0 | xargs)" '- - leaf1[4] cable to spine1; needs detours'
}

@test "the worked plans are current" {
    "$ROOT/schedules/update" .
    for plan in "$ROOT"/schedules/*.jsonl; do
        cmp "$plan" "${plan##*/}"
        a2a-plan check "$plan"
    done
}
