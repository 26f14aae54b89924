#!/bin/sh
# Keeps DIR/current up to date with the fabric: a plan, OpenSM's tables, and a table for each rank.
# It is silent while the plan holds. A listed failure that the fabric lacks may be a cable that has
# been pulled, or a slip of the pen, so a change in those is told. In a crontab:
#
#     */5 * * * *  /usr/local/share/falcon-tools/examples/replan.sh /var/lib/a2a /etc/a2a/hosts
#
# Run OpenSM with `-l LMC -R file -U DIR/current/opensm.lft`, and send it SIGHUP after a change.
# A job should resolve the link `current` once, and read all its files from there. The last few
# plans stay for the jobs that still use them. A run that fails changes nothing.
set -eu
PATH=$PATH:/usr/local/bin:/usr/local/sbin:/usr/sbin # which cron leaves out

# Runs a command, and shows what it said only if it fails.
quietly() {
    said=$("$@" 2>&1) || { echo "$said" >&2 && exit 1; }
}

tell_of_absent() {
    a2a-plan topo "$next/fabric.dump" "$@" 2>&1 >/dev/null |
        sed -n "s/^[^']*\('.*': .*gone already\)\$/\1/p" >"$dir/absent.new"
    cmp -s "$dir/absent.new" "$dir/absent" || cat "$dir/absent.new"
    mv "$dir/absent.new" "$dir/absent"
}

dir=${1:?usage: replan.sh DIR [HOSTS-FILE [--fail-slow | --failures FILE]...]}
hosts=${2:-}
shift $(($# > 1 ? 2 : 1))
set -- --skip-absent "$@"
mkdir -p "$dir"
exec 9>"$dir/lock"
flock -n -E 75 9 || exit $(($? != 75)) # all is well only if the last run is still at it

next=$(mktemp -d "$dir/plan-$(date -u +%Y%m%dT%H%M%S)-XXXX")
trap 'rm -rf "$next"' EXIT
trap 'exit 1' HUP INT TERM
chmod 755 "$next"
ibnetdiscover >"$next/fabric.dump"
if [ -n "$hosts" ]; then cat "$hosts"; else echo '*'; fi >"$next/hosts"
if ! cmp -s "$next/hosts" "$dir/current/hosts"; then
    reason="the list of hosts has changed"
elif reason=$(a2a-plan check "$dir/current/plan.jsonl" "$next/fabric.dump" --strict "$@" 2>&1); then
    tell_of_absent "$@"
    exit 0
fi

a2a-plan plan "$next/fabric.dump" --hosts "$next/hosts" --drop-unreachable "$@" -o "$next/plan.jsonl"
# This refuses A:B where it does not say which of several cables has failed.
quietly a2a-plan check "$next/plan.jsonl" "$next/fabric.dump" "$@"
quietly a2a-plan export "$next/plan.jsonl" --as lft -o "$next/opensm.lft"
quietly a2a-plan export "$next/plan.jsonl" --as rank -o "$next/rank-{}.csv"
[ ! -e "$dir/current" ] || echo "$reason" | sed '/gone already$/d'
ln -sfn "${next##*/}" "$dir/current.new"
trap - EXIT
mv -T "$dir/current.new" "$dir/current"
tell_of_absent "$@" >/dev/null # as planning has done
echo "$dir/current is new; $(a2a-plan check "$dir/current/plan.jsonl")"

find "$dir" -maxdepth 1 -name 'plan-*' ! -name "${next##*/}" | sort | head -n -3 |
    while read -r old; do rm -r "$old"; done
