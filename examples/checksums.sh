#!/bin/sh
# Checksums every file under a directory, in parallel, in a form that `sha256sum -c` reads.
#
#   examples/checksums.sh /srv/data > sums
set -eu

: "${1:?usage: checksums.sh DIR}"
case $1 in /* | ./* | [[:alnum:]]*) dir=$1 ;; *) dir=./$1 ;; esac # find takes -x or ! for its own
files=$(mktemp)
trap 'rm "$files"' EXIT
trap 'exit 1' HUP INT TERM

# In a pipe, a directory that cannot be read would give fewer sums, and still a status of 0.
find -H "$dir" -type f -print0 >"$files"
sort -z -o "$files" "$files"
falcon-submit -0 -k -a "$files" -- sha256sum -- {}
