#!/bin/sh
# Checksums every file under a directory, in parallel, in a form that `sha256sum -c` reads.
#
#   examples/checksums.sh /srv/data > sums
set -eu

find "$1" -type f -print0 | sort -z | falcon-submit -0 -k -- sha256sum -- {}
