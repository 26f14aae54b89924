#!/usr/bin/env bats
# Reading Slurm's topology.conf, and the output of scontrol show topology.

load ../support/common

# tree FILE: each host with its switch, and then each cable.
tree() {
    a2a-plan topo "$1" 2>/dev/null | jq -r '[(.hosts[] | "\(.name)@\(.switch)"), (.links[] | "\(.a)-\(.b)")] | join(" ")'
}

@test "lists, escapes and continued lines mean what they do to Slurm" {
    while IFS='|' read -r text expected; do
        same "$(printf '%b\n' "$text" | tree -)" "$expected"
    done <<'END'
SwitchName=a Nodes="x[8-9] y\tz,,w[1, 3]"|x8@a x9@a y@a z@a w1@a w3@a
SwitchName=a Nodes=x[1-\\\n2],\\\ny|x1@a x2@a y@a
SwitchName=a\\\n Nodes=x|x@a
SwitchName=a \\ # rack 1\n Nodes=x|x@a
SwitchName=a Nodes=x \\\n\nSwitchName=b Nodes=y|x@a y@b
SwitchName=a\\#1 Nodes+=x LinkSpeed=UNLIMITED|x@a#1
SwitchName=a Nodes=x Nodes=y|y@a
SwitchName=x Nodes=x,x_\nSwitchName=r Switches=x|x@x__ x_@x__ x__-r
END
    fails 2 'stdin:1: ALL stands for' a2a-plan topo - <<<'SwitchName=a Nodes=ALL'
}

@test "scontrol's output has no quotes, and repeats the nodes above the leaves" {
    lines 'SwitchName=root Level=2 LinkSpeed=1 Nodes=x[1-2],y Switches=mid' 'SwitchName=a#1 Level=0 LinkSpeed=1 Nodes=x1 x2' \
        'SwitchName=spare Level=0 LinkSpeed=1 Nodes=' 'SwitchName=b Level=0 LinkSpeed=1 Nodes=y' \
        'SwitchName=mid Level=1 LinkSpeed=1 Nodes=x[1-2],y Switches=a#1 spare,b' >shown
    same "$(tree shown)" 'x1@a#1 x2@a#1 y@b mid-root a#1-mid spare-mid b-mid'
    fails 2 "stdin:1: node 'x2' is on no switch of level 0" a2a-plan topo - < <(sed 's/ x2//' shown)
    fails 2 'stdin:4: expected KEY=VALUE' a2a-plan topo - < <(sed '4s/$/ Colour=red/' shown)
}

@test "blocks are leaves under one switch, and other topologies are refused by name" {
    same "$(lines 'BlockName=b1 Nodes=x[1-2]' 'BlockName=b2 Nodes=top' BlockSizes=2,4 | tree -)" 'x1@b1 x2@b1 top@b2 b1-top_ b2-top_'
    same "$(lines 'BlockName=b1 BlockIndex=0 Nodes=x BlockSize=1' 'BlockName=b2 BlockIndex=1 Nodes=y BlockSize=1' \
        'AggregatedBlock=b[1-2] BlockIndex=2 Nodes=x,y BlockSize=2' | tree -)" 'x@b1 y@b2 b1-top b2-top'
    fails 2 'stdin:2: a topology has either' a2a-plan topo - < <(lines 'BlockName=b Nodes=x' 'SwitchName=a Nodes=y')
    fails 2 'a ring or a torus' a2a-plan topo - <<<'RingName=r Nodes=x[1-4]'
    fails 2 topology.yaml a2a-plan topo - < <(lines --- '- topology: main' '  tree:')
}

@test "Include starts from the first file's folder, and its faults name the right file" {
    mkdir -p etc/racks
    lines 'SwitchName=r Switches=a,b' 'INCLUDE racks/all # ours' >etc/conf
    lines 'SwitchName=a Nodes=x' 'Include racks/b' >etc/racks/all
    lines 'SwitchName=b Nodes=y' >etc/racks/b
    same "$(tree etc/conf)" 'x@a y@b a-r b-r'
    for command in plan topo 'topo --diff etc/conf'; do
        # shellcheck disable=SC2086 # a list of words
        fails 2 "-o would replace 'etc/racks/b'" a2a-plan $command etc/conf -o etc/racks/b
    done
    fails 2 "--svg would replace 'etc/racks/b'" a2a-plan compare etc/conf --svg etc/racks/b
    while IFS='|' read -r text message; do
        lines '' "$text" >etc/racks/b
        fails 2 "etc/racks/b:2: $message" a2a-plan topo etc/conf
    done <<'END'
SwitchName=b Switches=c|switch 'c' is not defined
SwitchName=r|switch 'r' was already defined on line 1 of etc/conf
Include gone|cannot include 'etc/gone'
Include racks|cannot include 'etc/racks': it is no regular file
Include racks/b|files are nested deeper than the limit of 16
Include racks/*|Slurm expands neither
END
}

@test "cables are said to be assumed, unless there are none" {
    lines 'SwitchName=a Nodes=x' 'SwitchName=b Nodes=y' 'SwitchName=r Switches=a,b' >conf
    fails 0 'one cable is assumed' a2a-plan plan conf
    same "$(printed | sed -n 1p | jq -c '[.optimal, .topology.cables_assumed]')" '[false,true]'
    same "$(a2a-plan topo - 2>&1 <<<'SwitchName=a Nodes=x,y' | jq .cables_assumed)" null
}
