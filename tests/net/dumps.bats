#!/usr/bin/env bats
# What the real ibnetdiscover and iblinkinfo print, with their options and their diagnostics.

load ../support/common
load ../support/ibsim

# A tree of 6 hosts, with a router in the chassis of leaf0.
start_tree() {
    {
        echo sysimgguid=0x77
        net_file 2,2,3 | sed '1a [9] "gate"[1]' | sed '0,/^$/s//\nsysimgguid=0x0/'
        lines sysimgguid=0x77 'Rt 1 "gate"' '[1] "leaf0"[9]'
    } >net
    start_fabric net 0
}

# shape COMMAND...: the fabric that its output and its diagnostics give, as far as all tools tell it.
shape() {
    ib "$@" >dump 2>&1
    a2a-plan topo dump --fail gate 2>said | jq -c '[.hosts[], .others[] | [.name, .switch, .port, .lid]], .switches, .links'
}

@test "every option that lists the whole fabric gives the same one" {
    start_tree
    expected=$(shape ibnetdiscover)
    same "$(a2a-plan topo dump | jq -c '[(.hosts | length), .others[].service]')" '[6,true]'
    for command in 'ibnetdiscover -'{g,f,s,m,ddd,p,ps} iblinkinfo 'iblinkinfo -'{l,p,-switches-only,'l --switches-only'}; do
        # shellcheck disable=SC2086 # a list of words
        same "$command: $(shape $command)" "$command: $expected"
        run -1 grep 'query failed\|skipped' said
        [ "$command" != 'ibnetdiscover -g' ] || run -1 grep ^Rt dump
    done
    for command in 'ibnetdiscover -'{l,H,S} 'iblinkinfo -'{d,-cas-only,'D 0'}; do
        # shellcheck disable=SC2086
        ib $command >dump 2>&1
        fails 2 ' with' a2a-plan topo dump
    done
}

lacks_h3() {
    [[ $(ib ibnetdiscover 2>&1) != *'"h3"'* ]]
}

@test "a host that does not answer is left out, with a warning" {
    start_tree
    tell_simulator 'Error "h3" 100'
    eventually lacks_h3
    for command in ibnetdiscover 'ibnetdiscover -p' iblinkinfo 'iblinkinfo -l'; do
        # shellcheck disable=SC2086 # a list of words
        same "$(shape $command | sed -n 1p | jq -r 'map(.[0]) | join(" ")')" 'h0 h1 h2 h4 h5 gate'
        has "$(<said)" 'not answer'
    done
}
