#!/usr/bin/env bats
# Reading a fabric from the log of a terminal session, and all that the InfiniBand tools print.

load ../support/common
load ../support/a2a

PROMPT=$'\e[?2004h\e]0;ops@ufm1: ~\a\e[01;32mops@ufm1\e[00m:~$ '
FAILED_QUERY='src/query_smp.c:197; umad (DR path slid 0; dlid 0; 0,1,9 Attr 0x11:0) bad status 110; Connection timed out'

# Makes a sample of each format that is no JSON, and lists them in $samples.
make_samples() {
    lines 'SwitchName=a Level=0 LinkSpeed=1 Nodes=n[1-3]' 'SwitchName=b Level=0 LinkSpeed=1 Nodes=m1' \
        'SwitchName=r Level=1 LinkSpeed=1 Nodes=m1,n[1-3] Switches=a,b' >shown
    lines 'graph {' 'x -- a' 'y -- b' 'a -- b' '}' >graph
    samples=("$ODD".* shown graph)
}

# reads_as FILE: stdin gives the same fabric. What was said of it is in ./said.
reads_as() {
    a2a-plan topo - >got 2>said || { cat said >&2 && return 1; }
    a2a-plan topo "$1" 2>/dev/null | cmp - got
}

@test "a session around a dump changes nothing" {
    make_samples
    a2a-plan topo --sft 2,2,2 -o json
    for sample in "${samples[@]}" json; do
        {
            lines 'Script started on 2026-03-01 12:00:00+00:00 [TERM="xterm"]' 'Last login: Sun Mar  1 from 10.0.0.1'
            seq -f 'Notice %g of the day' 300
            lines "${PROMPT}cst"$'\b\e[K\b\e[Kat dump'
            printf '\e[?2004l\r' && cat "$sample"
            lines $'real\t0m0.1s' "${PROMPT}date" 'Sun Mar  1 12:00:09 UTC 2026' "${PROMPT}exit" logout 'Connection to ufm1 closed.'
        } | sed 's/$/\r/' | reads_as "$sample"
        [ "$sample" != json ] || continue
        { lines '[root@n1 ~]# cat dump' && printf '%s[root@n1 ~]# ' "$(<"$sample")"; } | reads_as "$sample"
    done
}

@test "nor do colours, time stamps, no-break spaces and pagers inside it" {
    make_samples
    for sample in "${samples[@]}"; do
        sed $'s/[a1]/\e[01;31m\e[K&\e[m\e[K/g' "$sample" | reads_as "$sample"
        sed $'s/ /\xc2\xa0/g' "$sample" | reads_as "$sample"
        sed 's/^/[2026-03-01 12:00:00.123] /' "$sample" | reads_as "$sample"
        sed $'2~5s/^/\e[7m--More--(9%)\e[27m\r\e[K/; 3~5s/^/:\e[K\r\e[K/' "$sample" | reads_as "$sample"
    done
}

@test "a parallel shell's label picks the lines of one computer" {
    make_samples
    for sample in "${samples[@]}"; do
        sed 's/^/ufm1: /; $a pdsh@ops: ufm2: ssh exited with exit code 255' "$sample" | reads_as "$sample"
    done
    sed 's/.*/ufm1: &\nufm2: &/' "$ODD.ports" | reads_as "$ODD.ports"
}

@test "the tools' diagnostics may come anywhere, even within a line" {
    for dump in "$ODD".*; do
        for message in 'ibwarn: [4242] mad_rpc: _do_madrpc failed; dport (Lid 9)' "$FAILED_QUERY"; do
            sed "1~7i $message" "$dump" | reads_as "$dump"
            sed -E "3~4s|^(.{31})(.+)|\1$message\n\2|" "$dump" | reads_as "$dump"
        done
        same "$(grep -c 'a query failed' said)" 1
        sed '1i ./libibnetdisc/ibnetdisc.c:412; Query Node Info; DR path slid 0; dlid 0; 0' "$dump" | reads_as "$dump"
        run -1 grep 'a query failed' said
    done
}

@test "another program's line is skipped only where the loss of a line would show" {
    make_samples
    for dump in "$ODD".*; do
        sed '20i Broadcast message from root' "$dump" | reads_as "$dump"
        has "$(<said)" "stdin:20: lines such as 'Broadcast message from root' are no part of the dump"
    done
    fails 2 'stdin:2: expected KEY=VALUE' a2a-plan topo - < <(sed '2i n4,n5' shown)
}

@test "wrapped lines, two dumps and a list of changes are refused by name" {
    for dump in "$ODD".*; do
        fails 2 'wrapped' a2a-plan topo - < <(fold -w 70 "$dump")
        fails 2 'two dumps' a2a-plan topo - < <(cat "$dump" "$dump")
    done
    fails 2 'without --diff' a2a-plan topo - < <(sed '/^\[1\]/s/^/< /' "$ODD.ibnetdiscover")
    fails 2 'without their cables' a2a-plan topo - <<<$'Ca\t : 0x0000000000001110 ports 1 devid 0x0 vendid 0x0 "n1"'
}

@test "a node that does not answer is left out, and one without a LID is down" {
    sed -E '/^CA: n05/,+1d; s/==>.*"n05.*/==>      "Port not available"/' "$ODD.iblinkinfo" >mute
    fails 0 "of 'MF0;leaf 2:SX/U1' does not answer" a2a-plan topo mute
    same "$(printed | jq -c '[(.hosts | length), any(.hosts[]; .name == "n05 mlx5_0")]')" '[13,false]'
    sed -E 's/lid 12 lmc 2/lid 0 lmc 0/; s/lid 12 /lid 0 /' "$ODD.ibnetdiscover" >new
    fails 0 'has no LID, and counts as down' a2a-plan topo new
    same "$(printed | jq -c '[.others[] | select(.up == false) | .guid]')" '["0x0000000000001111"]'
    same "$(sed -E 's/lid [0-9]+/lid 0/g' "$ODD.ibnetdiscover" | a2a-plan topo - 2>/dev/null | jq '.hosts | length')" 14
}

@test "a node name map names the adapters that their descriptions do not tell apart" {
    sed '/(1111) \t\t#/s/localhost HCA-1/login1/; /(1101) \t\t#/s/localhost HCA-1/login2/' "$ODD.ibnetdiscover" >mapped
    same "$(a2a-plan topo mapped 2>/dev/null | jq -c '[.hosts[] | select(.name | test("^lo")) | [.name, .lid]]')" '[["login1",12],["login2",4]]'
}
