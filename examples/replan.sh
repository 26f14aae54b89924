#!/bin/sh
# For an OpenSM that lacks the engine a2a, which is the better way; see a2a-opensm(7). Keeps
# DIR/current up to date with the fabric: a plan, and a table for each rank. It has OpenSM load the
# plan's forwarding tables. In root's crontab, where OpenSM runs:
#
#     */5 * * * *  /usr/local/share/falcon-tools/examples/replan.sh /var/lib/a2a /etc/a2a/hosts
#
# Run OpenSM with `-R file,ftree -U DIR/current/opensm.lft`. It would load that file in every heavy
# sweep, even into a dead cable. So the script starts one sweep, with SIGHUP, and then removes the
# file. When a cable fails or a host returns, ftree routes at once, until the script's next run.
# $OPENSM_PID picks one of several OpenSMs. If none runs on this host, send the signal yourself; the
# file then stays until a later run. $LOAD_SECONDS (60) is how long the sweep may take.
#
# It is silent while the plan holds. A listed failure that the fabric lacks may be a cable that has
# been pulled, or a slip of the pen, so a change in those is told.
# A job should resolve the link `current` once, and read all its files from there. The last few
# plans stay for the jobs that still use them. A run that fails to plan leaves them as they are.
set -eu
PATH=$PATH:/usr/local/bin:/usr/local/sbin:/usr/sbin # which cron leaves out

# Runs a command, and shows what it said only if it fails.
quietly() {
    said=$("$@" 2>&1) || { status=$? && echo "$said" >&2 && exit $status; }
}

tell_of_absent() {
    a2a-plan topo "$work/fabric.dump" "$@" 2>&1 >/dev/null |
        sed -n "s/^[^']*\('.*': .*gone already\)\$/\1/p" >"$dir/absent.new"
    cmp -s "$dir/absent.new" "$dir/absent" || cat "$dir/absent.new"
    mv "$dir/absent.new" "$dir/absent"
}

discover() {
    ibnetdiscover >"$work/fabric.dump"
    quietly a2a-plan topo "$work/fabric.dump" -o "$work/topology.json"
}

has_changed() {
    ! cmp -s "$work/$1" "$dir/current/$1"
}

# Leaves the reason in $reason.
is_out_of_date() {
    reason="the list of hosts has changed"
    has_changed hosts && return
    reason=$(a2a-plan check "$dir/current/plan.jsonl" "$work/fabric.dump" --strict "$@" 2>&1) || return 0
    reason="the fabric has changed"
    has_changed topology.json
}

replan() {
    old=$dir/current/plan.jsonl
    a2a-plan check "$old" >/dev/null 2>&1 || old=
    next=$work/plan-$(date -u +%Y%m%dT%H%M%S.%N)
    mkdir -m 755 "$next"
    cp "$work/fabric.dump" "$work/topology.json" "$work/hosts" "$next"
    a2a-plan plan "$next/fabric.dump" --hosts "$next/hosts" --drop-unreachable ${old:+--from "$old"} "$@" \
        -o "$next/plan.jsonl"
    # This refuses A:B where it does not say which of several cables has failed.
    quietly a2a-plan check "$next/plan.jsonl" "$next/fabric.dump" "$@"
    quietly a2a-plan export "$next/plan.jsonl" --as lft -o "$next/tables.lft"
    quietly a2a-plan export "$next/plan.jsonl" --as rank -o "$next/rank-{}.csv"
    [ ! -e "$dir/current" ] || echo "$reason" | sed '/gone already$/d'
    mv "$next" "$dir"
    ln -sfn "${next##*/}" "$dir/current.new"
    mv -T "$dir/current.new" "$dir/current"
    echo "$dir/current is new; $(a2a-plan check "$dir/current/plan.jsonl")"
    find "$dir" -maxdepth 1 -name 'plan-*' ! -name "${next##*/}" | sort | head -n -3 |
        while read -r old; do rm -r "$old"; done
}

# Turns forwarding tables into lines of GUID, LID and port.
entries() {
    awk '/^Unicast/ { guid = substr($0, index($0, " guid ") + 6, 18) } /^0x/ { print guid, $1, $2 }' | sort
}

is_loaded() {
    dump_fts -n 2>/dev/null | entries >"$work/entries"
    [ -z "$(entries <"$dir/current/tables.lft" | comm -23 - "$work/entries" | head -n 1)" ]
}

start_sweep() {
    # shellcheck disable=SC2086 # a list of ids
    kill -HUP $opensm
}

load() {
    if [ -e "$offered" ]; then told=yes; else told= && ln -s tables.lft "$offered"; fi
    opensm=${OPENSM_PID-$(pidof opensm || true)}
    if [ -z "$opensm" ]; then
        [ -n "$told" ] || echo "send OpenSM SIGHUP to load $offered"
        return
    fi
    trap 'rm -rf "$work" "$offered"' EXIT
    start_sweep
    deadline=$(($(date +%s) + ${LOAD_SECONDS:-60}))
    until is_loaded; do
        [ "$(date +%s)" -lt $deadline ] ||
            { echo "OpenSM has not loaded $offered; run it with -R file,ftree and -U that path" >&2 && exit 1; }
        sleep 1
    done
    rm "$offered"
    # The sweep for a change in the meantime may have loaded the file too.
    discover
    ! has_changed topology.json || start_sweep
}

dir=${1:?usage: replan.sh DIR [HOSTS-FILE [--fail-slow | --failures FILE]...]}
hosts=${2:-}
shift $(($# > 1 ? 2 : 1))
set -- --skip-absent "$@"
offered=$dir/current/opensm.lft
mkdir -p "$dir"
exec 9>"$dir/lock"
flock -n -E 75 9 || exit $(($? != 75)) # all is well only if the last run is still at it

work=$dir/work
mkdir -p "$work"
trap 'rm -rf "$work"' EXIT
trap 'exit 1' HUP INT TERM
discover
if [ -n "$hosts" ]; then cat "$hosts"; else echo '*'; fi >"$work/hosts"
if is_out_of_date "$@"; then
    rm -f "$offered"
    replan "$@"
    tell_of_absent "$@" >/dev/null # as planning has done
else
    tell_of_absent "$@"
fi
if is_loaded; then rm -f "$offered"; else load; fi
