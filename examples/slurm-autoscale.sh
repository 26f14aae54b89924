#!/bin/sh
# Submits a Slurm allocation while tasks wait, up to LIMIT at once, and cancels the pending ones when
# none waits. Those that run end when they are idle. Run it from cron every minute, on the switch's
# host, with a NAME for each kind of allocation. The other arguments are for sbatch:
#     slurm-autoscale.sh cpu 8 --time 4:00:00 executors.sbatch head:7411
#     slurm-autoscale.sh gpu 2 --gres gpu:4 executors.sbatch head:7411
# After a failed allocation it pauses for BACKOFF seconds (60), doubled for each further one up to
# 32 times that. See falcon-deployment(7).
set -eu

if [ $# -lt 3 ] || ! printf '%s\n' "$1 $2" | grep -Eqx '[[:alnum:]][[:alnum:]_-]* [0-9]+'; then
    echo 'usage: slurm-autoscale.sh NAME LIMIT [SBATCH-OPTION]... executors.sbatch HOST:PORT' >&2
    exit 2
fi
name=falcon-$1 limit=$2
dir=${FALCON_DIR:-$HOME/.local/state/falcon}/autoscale/$1
new=$dir/new           # a file for each allocation that has not been seen at work
failures=$dir/failures # a line for each failure since one was
unfit=$dir/unfit       # how many tasks were queued beside a new allocation that was idle
shift 2
mkdir -p "$new"
exec 9>"$dir/lock"
flock -n -E 75 9 || exit $(($? != 75 ? 3 : 0)) # all is well only if the last run is still at it
find "$dir" -name '*.out' -mtime +30 -delete

fail() {
    echo "$1" >>"$failures"
    [ "$(wc -l <"$failures")" != 3 ] || echo "$name: three allocations in a row have failed: $1" >&2
}

is_backing_off() {
    [ -e "$failures" ] || return 1
    count=$(wc -l <"$failures")
    [ $(($(date +%s) - $(date -r "$failures" +%s))) -lt $((${BACKOFF:-60} << (count < 6 ? count - 1 : 5))) ]
}

# A task that no executor takes goes back to its submitter for up to a second, and is not queued then.
before=$(falcon-swctl stats --json)
sleep 1.2
after=$(falcon-swctl stats --json)
waiting=$(echo "$before $after" | jq -s '[.[].queued, ([.[1].returned - .[0].returned, 1] | min)] | max')
status=$(falcon-swctl status --json)

# Only an executor clears an ended job's tasks from the queue. A job that waits is answered every 4
# seconds, which makes two packets.
if [ "$waiting" != 0 ] && [ "$(echo "$status" | jq .slots)" = 0 ]; then
    timeout 10 falcon-swctl capture --count 2 --write - >/dev/null || { [ $? = 124 ] && waiting=0; } || exit 3
fi

unset SQUEUE_ACCOUNT SQUEUE_PARTITION SQUEUE_QOS
jobs=$(timeout 120 squeue --all --noheader --user "$(id -un)" --name "$name" \
    --states PENDING,CONFIGURING,RUNNING,SUSPENDED --format '%A|%T|%r|%N')

if [ "$waiting" = 0 ]; then
    rm -f "$failures" "$unfit" "$new"/*
    case $jobs in *'|PENDING|'*) scancel --user "$(id -un)" --name "$name" --state PENDING ;; esac
    exit
fi

for file in "$new"/*; do
    id=${file##*/}
    if [ -e "$file" ] && ! echo "$jobs" | grep -q "^$id|"; then
        fail "job $id has ended, and was not seen to take the tasks that wait; see $dir/$id.out"
        rm "$file"
    fi
done

# Tasks that fit no allocation must not hold up those that come later.
if [ -e "$unfit" ] && [ "$waiting" -gt "$(cat "$unfit")" ]; then rm -f "$failures" "$unfit"; fi

# executors NODES FILTER: whether an executor on one of those nodes passes the filter.
executors() {
    hosts=$(scontrol show hostnames "$1") || exit
    echo "$status" | jq -e --arg hosts "$hosts" \
        "any(.executors[] | select(.node | IN(\$hosts | splits(\"\\n\"))); $2)" >/dev/null
}

# A new allocation that is not at work shows that another of its kind would not be either.
total=0 pending=0 is_useful=yes
while IFS='|' read -r id state reason nodes; do
    case $state:$reason in
    :) continue ;;
    PENDING:Partition*Limit | PENDING:PartitionConfig | PENDING:BadConstraints | PENDING:*PerJob* | PENDING:*requeued*held)
        scancel "$id"
        rm -f "$new/$id"
        fail "job $id could never start ($reason)"
        continue
        ;;
    PENDING:* | CONFIGURING:*) pending=$((pending + 1)) ;;
    *) if [ -e "$new/$id" ]; then
        if executors "$nodes" '.busy_slots > 0'; then
            rm -f "$failures" "$unfit"
        elif executors "$nodes" true; then
            echo "$waiting" >"$unfit"
        fi
        if executors "$nodes" '.busy_slots > 0 and (.resources.gpus == 0 or .used.gpus > 0)'; then
            rm "$new/$id"
        else
            is_useful=
        fi
    fi ;;
    esac
    total=$((total + 1))
done <<END
$jobs
END

if [ "$total" -lt "$limit" ] && [ "$pending" -lt "$waiting" ] && [ -n "$is_useful" ] && ! is_backing_off; then
    id=$(timeout 120 sbatch --parsable --job-name "$name" --output "$dir/%j.out" "$@") ||
        { fail 'sbatch has failed' && exit 3; }
    : >"$new/${id%%;*}"
fi
