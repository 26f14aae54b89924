#!/usr/bin/env bats
# Jobs, logs and results of version 0.1.0 whose command lines now mean something else, or are refused.
# shellcheck disable=SC2016,SC1083 # text for the tasks' shells; replacement strings

load ../support/common

STORED=$ROOT/tests/cli/stored

@test "a stored job continues with the commands that it had" {
    mkdir -p "$FALCON_DIR/jobs" && cp -r "$STORED/job-1-plain-text" "$FALCON_DIR/jobs/1"
    printf '%s\0' "$PWD" >"$FALCON_DIR/jobs/1/directory"
    printf '%s\0' "FALCON_DIR=$FALCON_DIR" "PATH=$PATH" >"$FALCON_DIR/jobs/1/environment"
    same "$(falcon-submit --status 1 --per-task --json | jq -r .state | xargs)" 'succeeded failed failed'
    touch mended
    falcon-submit --continue 1 --resume-failed
    same "$(falcon-submit --wait 1)" "$(printf '%s {0} {%%} {-1} {= x =}\n' a b c)"
}

@test "a stored job that has finished no task replaces the output that it left" {
    job=$FALCON_DIR/jobs/1
    mkdir -p "$FALCON_DIR/jobs" out/1 && cp -r "$STORED/job-1-plain-text" "$job"
    rm "$job/journal" "$job/end.json"
    printf '%s\0' falcon-submit --detach --results out echo whole >"$job/arguments"
    printf '%s\0' "$PWD" >"$job/directory"
    printf '%s\0' "FALCON_DIR=$FALCON_DIR" "PATH=$PATH" >"$job/environment"
    echo unfinished >out/1/stdout
    falcon-submit --continue 1
    same "$(falcon-submit --wait 1) $(<out/1/stdout)" 'whole whole'
}

@test "a new job has a format of its own, and keeps the new syntax" {
    job=$(falcon-submit --detach -j1 --shell '[ -e mended ] && echo {-1} {%}' ::: a :::+ b)
    run -1 falcon-submit --wait "$job"
    same "$(jq -r .format "$FALCON_DIR/jobs/$job/job.json")" falcon-job/2
    touch mended
    falcon-submit --continue "$job" --resume-failed
    same "$(falcon-submit --wait "$job")" 'b 1'
}

@test "a stored log is resumed with the commands that it had" {
    line=0
    for text in {0} {%} {-1} '{= x =}'; do
        { head -n 1 "$STORED/joblog" && sed -n "$((++line))p" "$STORED/joblog-plain-text"; } >log
        same "$(falcon-submit --joblog log --resume echo "$text" {} ::: a b)" "$text b"
        job=$(falcon-submit --detach --joblog log --resume echo "$text" {} ::: a b c)
        same "$(falcon-submit --wait "$job")" "$text c"
        same "$(falcon-submit --status "$job" --per-task --json | jq -s length)" 3
    done
}

@test "a new log is resumed with the new syntax, and lifts no refusal" {
    falcon-submit -j1 --joblog log echo {%} {-1} ::: a
    same "$(falcon-submit -j1 --joblog log --resume echo {%} {-1} ::: a b)" '1 b'
    fails 2 '{0} is not supported' falcon-submit --joblog log --resume echo {0} ::: a b
}

@test "bash resumes the stored results of a script that needs it, and of no other" {
    cp -r "$STORED/results-1" 'out{a}.json'
    resume=(falcon-submit --results 'out{a}.json' --shell=bash)
    fails 2 'the results of another command' "${resume[@]}" 'echo {}' ::: a
    touch mended
    same "$("${resume[@]}" --joblog 'out{a}.json/joblog' --resume-failed -k \
        'true &>/dev/null; [ -e mended ] && echo {}' ::: a b | xargs)" 'a b'
    same "$(cat 'out{a}.json/1/stdout')" a
}

@test "a stored log and results with a number before a redirection are resumed" {
    script='[ -e mended ] && echo {#}0>f'
    run -1 falcon-submit --joblog log --results out --no-replace --shell=bash "${script/'{#}'/1}"
    jq 'del(.provenance) | .argv[0] = "/bin/sh"' out/1/result.json >old && mv old out/1/result.json
    touch mended
    falcon-submit --joblog log --resume-failed --results out --count 1 --shell=bash "$script"
    same "$(<f)" 10
}
