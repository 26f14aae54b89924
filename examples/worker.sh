#!/bin/sh
# A warm worker in sh: it answers each file name with the file's kind. A shell needs no flushing.
#
#     ls | falcon-submit --worker --tag -- examples/worker.sh
#
# A command that may read stdin needs </dev/null here, or it would wait for the next task.
while IFS= read -r name; do
    if [ -d "$name" ]; then
        echo directory
    elif [ -e "$name" ]; then
        echo file
    else
        echo missing
    fi
done
