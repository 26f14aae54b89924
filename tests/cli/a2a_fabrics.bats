#!/usr/bin/env bats
# Reading fabrics, failures and host lists.

load ../support/common
load ../support/a2a

topo() {
    a2a-plan topo "${@:2}" 2>/dev/null | jq -c "$1"
}

down() {
    topo '[.links[] | select(.up | not) | "\(.a)[\(.a_port)]"]' "$@"
}

@test "a dump's oddities are read as what they are" {
    same "$(topo '[.hosts, .switches, .links, .others | length]' "$ODD.ibnetdiscover")" '[14,7,20,1]'
    same "$(topo '[.switches[] | [.name, .level]]' "$ODD.ibnetdiscover")" \
        '[["MF0;leaf 1:SX/U1",1],["MF0;leaf 2:SX/U1",1],["MF0;spine 1:SX/U1",2],["MF0;spine 2:SX/U1",2],["SwitchX@0x0000000000001030",1],["SwitchX@0x0000000000001040",1],["rack #3 leaf",1]]'
    same "$(topo '.hosts[13] | [.name, .port, .adapter_port, .lid, .lmc, .rate_bps]' "$ODD.ibnetdiscover")" \
        '["store mlx4_0@0x0000000000001122",2,2,24,2,32000000000]'
    same "$(planned '[.phases,.optimal]' "$ODD.ibnetdiscover")" '[14,true]'
}

@test "every format gives the same fabric, however it was saved" {
    common='del(.. | .lmc?, .node_guid?)'
    expected=$(topo "$common" "$ODD.ibnetdiscover")
    sed 's/^switchguid.*/&\t# Line 1/; s/^\[5\]/[5][ext 2]/; 5a Chassis 1 (guid 0x1000)\n\nNon-Chassis Nodes' "$ODD.ibnetdiscover" >grouped
    sed '1i DR path slid 0; dlid 0; 0 -> new Switch {0000000000001000} portnum 0 lid 0-0 ""' "$ODD.ports" >noisy
    a2a-plan topo "$ODD.ibnetdiscover" | jq . >json
    for file in "$ODD".* grouped noisy json; do
        same "$(topo "$common" "$file")" "$expected"
        same "$({ printf '\xef\xbb\xbf' && sed 's/$/\r/' "$file"; } | gzip | topo "$common" -)" "$expected"
        same "$(tr '\n' '\r' <"$file" | topo "$common" -)" "$expected"
    done
}

@test "a port that is not active is down, unless no subnet manager has run" {
    same "$(sed -E '/^ +16 +5\[/s/Active/Initialize/' "$ODD.iblinkinfo" | topo '[.links[] | select(.up | not) | .b_port]' -)" '[5]'
    same "$(sed s/Active/Initialize/ "$ODD.iblinkinfo" | down -)" '[]'
}

@test "an ibsim net file, with its link widths" {
    cat >net <<'END'
# two switches
Switch 8 "a"
[1] "one"[1]
[2] "b"[2]  w=1
[3] "b"[3]

Switch 8 "b"
[1] "one"[2]
[2] "a"[2]
[3] "a"[3]

Hca 2 "one"
[1] "a"[1]
[2] "b"[1]
END
    same "$(topo '[.hosts[].name, .links[].rate_bps]' net)" '["one@1","one@2",2000000000,8000000000]'
    fails 2 "stdin:15: ibsim's commands" a2a-plan topo - < <(cat net && echo 'do Unlink "a"[3]')
}

@test "Slurm's topology.conf, with its liberties" {
    printf '%s\n' '# comment' 'switchname=a NODES=n[01-02,9] linkspeed=1 # more' "SwitchName = b \\" '  Nodes="m1,m2" Switches=top' \
        'SwitchName=top Switches=a,b' >conf
    same "$(topo '[.hosts[].name, (.links | length), .switches[].level]' conf)" '["n01","n02","n9","m1","m2",2,1,1,2]'
    fails 0 "stdin:6: nodes such as 'm1' are on several switches" a2a-plan topo - < <(cat conf && echo 'SwitchName=c Nodes=m1')
    fails 2 "stdin:3: switch 'top' is not defined" a2a-plan topo - < <(sed '$d' conf)
    fails 2 "stdin:6: switch 'a' was already defined on line 2" a2a-plan topo - < <(cat conf && echo SwitchName=a)
    fails 2 'expected KEY=VALUE' a2a-plan topo - <<<'SwitchName=a Nodes= LinkSpeed=1'
    fails 2 "stdin:1: unknown key 'Node'" a2a-plan topo - <<<'SwitchName=a Node=n1'
}

@test "a dump that is cut off, or disagrees with itself, is named by line" {
    head -n 60 "$ODD.ibnetdiscover" >part
    fails 2 'part:11: port 1 of' a2a-plan plan part
    fails 2 'cut off' a2a-plan plan part
    for format in ports iblinkinfo; do
        head -n 40 "$ODD.$format" >part
        fails 2 'cut off' a2a-plan plan part
        [[ $(cat "$BATS_TEST_TMPDIR/stderr") =~ part:[0-9]+: ]]
    done
    line=$(grep -nF '"S-0000000000001050"[2]' "$ODD.ibnetdiscover" | cut -d: -f1)
    sed "${line}s/\"\[2\]/\"[3]/" "$ODD.ibnetdiscover" >crossed
    fails 2 'the two ends of a cable disagree' a2a-plan plan crossed
    [[ $(cat "$BATS_TEST_TMPDIR/stderr") =~ (crossed:|line\ )${line}[:\ ] ]]
}

@test "a fabric starts at the first line that its format knows, and a damaged first line is refused" {
    for dump in "$ODD".*; do
        same "$({ lines 'Switch 3 was replaced' '** rack="7" **' && cat "$dump"; } | topo . -)" "$(topo . "$dump")"
    done
    for first in 'SwichName=a Nodes=n1' 'SwitchName a Nodes = n1' 'Include more.conf'; do
        fails 2 stdin:1: a2a-plan topo - < <(lines "$first" 'SwitchName=b Nodes=n2')
    done
    fails 2 'a port comes before any node' a2a-plan topo - < <(sed 1,10d "$ODD.ibnetdiscover")
    fails 2 'cut off' a2a-plan topo - < <(sed 1s/^CA/AC/ "$ODD.ports")
    fails 2 'stdin:2: expected the end of the file' a2a-plan topo - < <(a2a-plan topo --sft 2,2,2 | sed p)
}

@test "a list may have a spreadsheet's quotes, empty cells and empty rows" {
    same "$(lines '"h3,h1";;' ';;' 'h0;;' | topo '[.hosts[].name]' --sft 2,2,2 --hosts -)" '["h3","h1","h0"]'
    same "$(lines 'leaf0[3],,' ,, '"leaf1[3]",,' | down --sft 2,2,2 --failures -)" '["leaf0[3]","leaf1[3]"]'
}

@test "a header starts a list, and picks its column from a table" {
    tree=(topo --sft '2,2,2' --failures -)
    same "$(lines 'Seen;Cable' '"May; twice";leaf1:spine0' | down --sft 2,2,2 --failures -)" '["leaf1[3]"]'
    fails 0 "only the column 'node' is read" a2a-plan "${tree[@]}" < <(lines node,why h0,fan)
    fails 2 'stdin:2: the row has more cells' a2a-plan "${tree[@]}" < <(lines node,why h0,h1,fan)
    fails 2 'stdin:2: the row has no entry' a2a-plan "${tree[@]}" < <(lines 'March, cables' leaf0:spine0)
    fails 2 'stdin:1: two columns' a2a-plan "${tree[@]}" < <(lines switch,port leaf0,3)
    fails 2 'stdin:2: there is no node' a2a-plan "${tree[@]}" < <(lines failure 'big fan' h0)
    fails 2 "no host matches 'node'" a2a-plan topo --sft 2,2,2 --hosts - <<<node,h1
    same "$(down --sft 2,2,2 --failures - <<<failure)" '[]'
}

@test "a failure with a note beside it is neither a header nor a title" {
    a2a-plan topo --sft 2,2,2 | jq '.switches[0].guid = "0x1000"' >json
    for line in 'leaf0[3];cable' leaf0:spine0,failed $'laef0:spine0\tlink' '0x1000[3],port' '0x1000[3] is down'; do
        fails 2 'stdin:1: there is no node' a2a-plan topo json --failures - < <(lines "$line" h1)
    done
    same "$(lines leaf,IPv4,host leaf1,10.0.0.3,h3 | topo '[.hosts[].name]' json --hosts -)" '["h3"]'
}

@test "what is no fabric is refused" {
    fails 2 'stdin: it is empty' a2a-plan topo - </dev/null
    fails 2 'stdin:1: a NUL byte' a2a-plan topo - < <(printf 'SwitchName=s Nodes=a\0\0')
    fails 2 'stdin:2: the line holds NUL bytes' a2a-plan topo - < <(printf '\nSwitchName=s Nodes=a\0\0')
    fails 2 'this is no fabric' a2a-plan topo - <<<hello
    fails 2 'missing: cannot open' a2a-plan topo missing
    fails 2 'this is a plan' a2a-plan topo "$ROOT/schedules/uneven.jsonl"
    fails 2 'no FABRIC' a2a-plan plan
    fails 2 'both' a2a-plan plan "$ODD.ports" --sft 2,2,2
    fails 2 '2 or 3 levels' a2a-plan plan --sft 4,2,2
    fails 2 'only one input' a2a-plan plan - --failures - </dev/null
    a2a-plan topo --sft 2,2,2 -o json
    while IFS='|' read -r change message; do
        fails 2 "$message" a2a-plan topo - < <(jq "$change" json)
    done <<'END'
.format = "a2a-topology/2"|the format is a2a-topology/2
.hosts[1].name = "leaf0"|hosts[1]: the name 'leaf0' is already taken
.links[2].b = "h0"|links[2]: 'h0' is not among the switches
.links[0].up = "no"|"up" must be true or false
.links[1].a_port = 3|port 3 of 'leaf0' already has a cable
.links[0].lanes = 0|"lanes" must be a whole number from 1 to 16
.links[0].lanes = 17|"lanes" must be a whole number from 1 to 16
.cables_assumed = 1|"cables_assumed" must be true or false
del(.switches[1].level)|either every switch
del(.links)|"links" must be an array
.hosts = []|no host
END
}

@test "a topology keeps its lanes, and that its cables were assumed" {
    a2a-plan topo --sft 2,2,2 | jq '.cables_assumed = true | .links[0].lanes = 2 | .links[1].lanes = 1' >json
    same "$(topo '[.cables_assumed, .links[].lanes]' json)" '[true,2,null,null,null]'
    same "$(topo 'has("cables_assumed")' --sft 2,2,2)" false
}

@test "cables, ports, switches and hosts fail, by name or GUID" {
    bundle='MF0;leaf 1:SX/U1:MF0;spine 1:SX/U1'
    same "$(down "$ODD.ports" --fail "$bundle")" '["MF0;leaf 1:SX/U1[6]"]'
    same "$(down "$ODD.ports" --fail "$bundle" --fail 0x1050:0x1000)" '["MF0;leaf 1:SX/U1[5]","MF0;leaf 1:SX/U1[6]"]'
    same "$(down "$ODD.ports" --fail "$bundle" --fail 'S-0000000000001000[6]' | jq length)" 2
    same "$(down "$ODD.ports" --fail 'MF0;spine 2:SX/U1' | jq length)" 9
    lines '# a comment' '' ' rack #3 leaf[1] # the host' n02 'store mlx4_0' 'n03 mlx5_0:0x1000' >failed
    same "$(topo '[.others[] | select(.up == false) | .lid] | sort' "$ODD.ports" --failures failed)" '[20,24,52,56,76]'
    same "$(topo '[.others[] | select(.up == false) | .lid]' "$ODD.ibnetdiscover" --fail '0x1120[2]')" '[24]'
}

@test "a failure that names nothing is refused, with the nearest names" {
    fails 2 "there is no node 'laef3'; the nearest names are 'leaf3'" a2a-plan plan --sft 2,4,8 --fail laef3:spine0
    fails 2 "there is no node 'spine 2'; the nearest names are 'MF0;spine 2:SX/U1'" a2a-plan plan "$ODD.ports" --fail 'spine 2[1]'
    fails 2 'stdin:2: there is no node' a2a-plan plan --sft 2,4,8 --failures - < <(lines leaf0 h99)
    fails 2 'no cable joins them' a2a-plan plan --sft 2,4,8 --fail leaf0:leaf1
    fails 2 'given 2 times' a2a-plan plan --sft 2,4,8 --fail leaf0:spine0 --fail spine0:leaf0
    fails 2 'no cable is known' a2a-plan plan --sft 2,4,8 --fail 'leaf0[9]'
    lines 'SwitchName=a Nodes=n Switches=b:c' 'SwitchName=b:c' 'SwitchName=a:b' 'SwitchName=c' >conf
    fails 2 'more than one way' a2a-plan plan conf --fail a:b:c
}

@test "--skip-absent takes what the fabric lacks to be gone, and fails the rest" {
    lines leaf0:leaf1 'leaf0[9]' spine9 h0:leaf1 leaf1:spine0 spine0:leaf1 >failures
    a2a-plan plan --sft 2,4,8 --failures failures --skip-absent -o plan 2>said
    a2a-plan plan --sft 2,4,8 --fail leaf1:spine0 | cmp - plan
    same "$(grep 'gone already$' said | cut -d: -f3 | sort | xargs)" '1 2 3 4 5'
    fails 0 "'spine9': there is no node" a2a-plan check plan --fail spine9 --skip-absent
    for list in 'leaf0[5],leaf1[5]' 'leaf0[5];flaky' 'leaf0 spine0' 'h[0-3]'; do
        fails 2 'there is no node' a2a-plan check plan --fail "$list" --skip-absent
    done
    fails 0 'gone already' a2a-plan check plan --fail 'spine9[1] # flaky' --fail 'h0 mlx5_1' --skip-absent
    fails 1 'no longer holds' a2a-plan check plan --fail spine9 --fail spine1 --skip-absent
    lines 'SwitchName=a Nodes=n Switches=b:c' 'SwitchName=b:c' 'SwitchName=a:b' 'SwitchName=c' >conf
    fails 2 'more than one way' a2a-plan plan conf --fail a:b:c --skip-absent
}

@test "--hosts picks who takes part, and in what order" {
    ranks='[.hosts[].name] | join(",")'
    same "$(topo "$ranks" --sft 2,4,4 --hosts 'h[9-10],h1?,h0')" '"h9,h10,h11,h12,h13,h14,h15,h0"'
    lines '# ranks' 'n03 slots=8' 0x1071 'n0[8-9]' 'n0[!1-6] *' >hosts
    same "$(topo "$ranks" "$ODD.ports" --hosts hosts --fail n09)" '"n03 mlx5_0,n01 mlx5_0,n08 mlx5_0,n07 mlx5_0"'
    same "$(topo '.hosts | length' "$ODD.ports" --hosts '*')" 14
    same "$(printf 'h3\tslots=4\nh2 max_slots=4\nh1:4\n' | topo "$ranks" --sft 2,4,4 --hosts -)" '"h3,h2,h1"'
    same "$(planned '[.phases, (.topology.hosts | length)]' --sft 3,4,8 --hosts 'h[127,0-15]')" '[17,17]'
    fails 2 "stdin:1: no host matches 'h16'; the nearest" a2a-plan plan --sft 2,4,4 --hosts - <<<'h[15-16]'
    fails 0 "no host matches 'h16'; going on" a2a-plan plan --sft 2,4,4 --hosts 'h[15-16]' --drop-unreachable
    fails 2 'there is no such file' a2a-plan plan --sft 2,4,4 --hosts hosts.txt
}

@test "a slow cable gets a warning, and --fail-slow plans without it" {
    for dump in "$ODD".*; do
        fails 0 'MF0;leaf 2:SX/U1[7] - MF0;spine 2:SX/U1[5] runs at 8 Gbit/s, and the host links at 32' a2a-plan plan "$dump"
        same "$(planned '[.topology.links[] | select(.up | not) | .a_port]' "$dump" --fail-slow 2>said)" '[7]'
        has "$(cat said)" 'it is left out'
    done
}

@test "--diff prints what has failed, as failures that make the old fabric the new" {
    lines 'SwitchX@0x0000000000001040' 'rack #3 leaf[6]' 'n05 mlx5_0' >failed
    a2a-plan topo "$ODD.iblinkinfo" --failures failed |
        jq 'del(.links[], .switches[], .others[] | select(.up == false)) | .switches[0].name as $old
            | walk(if . == $old then "renamed" else . end) | .links |= reverse' >new
    a2a-plan topo --diff "$ODD.ibnetdiscover" new | diff - failed
    same "$(a2a-plan topo --diff "$ODD.ibnetdiscover" "$ODD.ports")" ''
    a2a-plan topo --sft 2,2,2 | jq 'del(.links[] | .a_port, .b_port) | .links += .links' >doubled
    same "$(jq 'del(.links[1])' doubled | a2a-plan topo --diff doubled -)" leaf0:spine1
}

@test "a plain title above a list is skipped with a warning, and what may be an entry is not" {
    for title in Hostname '"failed_links";;' $'Nodes:\n""' $'Down since 2026-03-01\n-----' '[root@n1 ~]# cat list' 'Failed links'; do
        fails 0 'is skipped as a title' a2a-plan topo --sft 2,2,2 --hosts - < <(lines "$title" h3 h1)
        same "$(printed | jq -c '[.hosts[].name]')" '["h3","h1"]'
        same "$(lines "$title" leaf1:spine0 | down --sft 2,2,2 --failures -)" '["leaf1[3]"]'
    done
    for entry in laef0:spnie0 'dead spine' login node7 'host slots=4' switch:port 'h99 down' 'laef0[3] # is flaky' 'x1 x2'; do
        fails 2 'if the line is a title, put a # before it' a2a-plan topo --sft 2,2,2 --failures - < <(lines "$entry" h1)
    done
    fails 2 'stdin:1: no line names a node' a2a-plan topo --sft 2,2,2 --failures - <<<'Permission denied'
    fails 2 'stdin:2: no host' a2a-plan topo --sft 2,2,2 --hosts - < <(lines h0 Hosts h1)
    a2a-plan topo --sft 2,2,2 | jq '.hosts[2].name = "host" | .hosts[3].name = "$ h"' >json
    same "$(lines '$ h' host h0 | topo '[.hosts[].name]' json --hosts -)" '["$ h","host","h0"]'
}

@test "a range that is too long is no pattern, one that runs backward is, and a NUL ends no name" {
    fails 2 'the limit of 49,151' a2a-plan topo --sft 2,4,4 --hosts 'h[0-99999]'
    same "$(topo '[.hosts[].name]' --sft 2,4,4 --hosts 'h[13-5]')" '["h1","h3","h4","h5"]'
    same "$(topo '.hosts | length' --sft 2,4,4 --hosts 'h[9876543210]')" 10
    fails 2 'stdin:2: the line holds NUL bytes' a2a-plan topo --sft 2,4,4 --failures - < <(printf 'h0\nleaf0\0:spine0\n')
}

@test "odd names stay names" {
    same "$(printf 'SwitchName=caf\xe9 Nodes=a\nSwitchName=top Switches=caf\xe9\n' | topo '.links[0].a' -)" '"caf?"'
    {
        lines 'Switch 3 "s"' '[1] "a"[1]' '[2] "a"[2]' '[3] "a"[3]'
        lines 'Hca 3 "a"' '[1](5) "s"[1]' '[2](5) "s"[2]' '[3](5) "s"[3]'
    } >net
    same "$(topo '[.hosts[].name[20:]]' net)" '["","@2","@3"]'
    a2a-plan topo --sft 2,2,2 | sed 's/"leaf0/"#0/g; s/"h3/"#3/' >json
    for control in '\u001b' '\n'; do
        fails 2 'without control characters' a2a-plan topo - < <(jq ".hosts[0].name = \"$control\"" json)
    done
    lines '"#0[3]"' '"#3"' >failed
    a2a-plan topo json --failures failed | a2a-plan topo --diff json - | diff - failed
}

@test "whatif names a cable's other end, whichever has the port" {
    a2a-plan topo --sft 2,2,2 | jq 'del(.links[].a_port)' >json
    same "$(a2a-plan whatif json --json | jq -r '.failures[] | select(.failure == "spine0[2]").to')" leaf1
}

@test "no output replaces an input, or the other output" {
    a2a-plan topo --sft 2,2,2 -o json
    echo h0 >list
    fails 2 "-o would replace 'list'" a2a-plan plan json --failures list -o list
    fails 2 "-o would replace 'list'" a2a-plan topo json --hosts list -o ./list
    fails 2 "--svg would replace 'json'" a2a-plan compare json --svg json
    fails 2 'the same file' a2a-plan compare json --svg new -o new
    a2a-plan topo json --failures list -o json
    same "$(cat list) $(jq -r '.others[].name' json)" 'h0 h0'
}
