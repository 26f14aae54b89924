#!/usr/bin/env bats
# What makes a task of --results another command than the one whose results are there.
# shellcheck disable=SC2016 # scripts for other shells

load ../support/common
load ../support/jobs

@test "--env counts, but not its order, a value that is overridden, or an inherited variable" {
    falcon-submit --env X=1 --env Y=2 --results out printenv X
    cp -r out before
    fails 2 'out/1/ holds results with other --env' falcon-submit --env X=2 --env Y=2 --results out printenv X
    fails 2 'other --env' falcon-submit --env X=2 --env Y=1 --results out printenv X
    X=2 fails 2 'other --env' falcon-submit --env X --env Y=2 --results out printenv X
    X=1 Y=2 fails 2 'other --env' falcon-submit --results out printenv X
    diff -r before out
    X=1 Z=3 falcon-submit --env Y=0 --env Y=2 --env X --results out --timeout 60 --cpus 1 printenv X
    falcon-submit --env X=1 --results worked --worker cat ::: a
    fails 2 'other --env' falcon-submit --env X=2 --results worked --worker cat ::: a
}

@test "without the key, results do not let a guess at a variable be checked" {
    falcon-submit --env PIN=swordfish --results out true
    FALCON_DIR=$PWD/other falcon-submit --env PIN=swordfish --results guess true
    run -1 grep -r -e PIN -e swordfish out
    same "$(jq .provenance.command out/1/result.json)" "$(jq .provenance.command guess/1/result.json)"
    [ "$(jq .provenance.env out/1/result.json)" != "$(jq .provenance.env guess/1/result.json)" ]
    falcon-submit --results plain true
    FALCON_DIR=$PWD/other falcon-submit --results plain true
}

@test "the directory counts, but may be moved with the results or reached by a link" {
    mkdir -p project/a project/ab
    (cd project/a && falcon-submit --results ../out pwd)
    (cd project/ab && fails 2 'out/1/ holds results from another directory, so this was not run: pwd;' falcon-submit --results ../out pwd)
    (cd project && fails 2 'out/1/ holds results from another directory, so this was not run: pwd;' falcon-submit --results out pwd)
    same "$(<project/out/1/stdout)" "$PWD/project/a"
    mv project moved && ln -s moved/a link
    (cd link && falcon-submit --results "$OLDPWD/moved/out/" pwd)
}

@test "a function counts its plug-ins, and not what its executor decides" {
    cp "$BUILD/tests/cli/plugin.so" a.so
    cp a.so b.so
    mkdir elsewhere
    falcon-submit --plugin ./a.so --results out --function noop
    fails 2 'other --plugin' falcon-submit --plugin ./b.so --results out --function noop
    cp a.so elsewhere
    (cd elsewhere && fails 2 'another directory,' falcon-submit --plugin ./a.so --results ../out --function noop)
    falcon-submit --plugin "$PWD/a.so" --results absolute --function noop
    (cd elsewhere && falcon-submit --plugin "$OLDPWD/a.so" --results ../absolute --function noop)
    falcon-submit --results plain --function noop
    (cd elsewhere && falcon-submit --env X=1 --results ../plain --function noop)
}

@test "the shell counts, unless it has rejected the script" {
    falcon-submit --results out --shell 'echo $0'
    fails 2 'another --shell' falcon-submit --results out --shell=bash 'echo $0'
    same "$(<out/1/stdout)" /bin/sh
    run -1 falcon-submit --results rejected --shell '[ "$0" = bash ]'
    fails 2 'another --shell' falcon-submit --results rejected --shell=bash '[ "$0" = bash ]'
    run -1 falcon-submit --results mended --shell '[ "$0" = bash ] || exit 2'
    falcon-submit --results mended --shell=bash '[ "$0" = bash ] || exit 2'
}

@test "a stdin, a block and a slot count" {
    touch a b
    falcon-submit --results file --tasks - <<<'{"argv": ["cat"], "stdin": "a"}'
    fails 2 'another command' falcon-submit --results file --tasks - <<<'{"argv": ["cat"], "stdin": "b"}'
    falcon-submit --results block --pipe cat <<<a
    fails 2 'another command' falcon-submit --results block --pipe cat <<<b
    falcon-submit --results slot --count 1 echo '{%}'
    fails 2 'another command' falcon-submit --results slot --no-replace echo '{%}'
}

@test "a resumed job may mend its failures with other variables, and replaces no success" {
    job=(--results out --shell 'echo $X; [ {} -le $X ]' ::: 1 2)
    run -1 falcon-submit --joblog log --env X=1 "${job[@]}"
    for _ in 1 2; do
        fails 2 'out/1/ holds' falcon-submit --joblog fresh --resume --env X=2 "${job[@]}"
    done
    grep -v '^1' log >partial
    fails 2 'out/1/ holds' falcon-submit --joblog partial --resume-failed --env X=2 "${job[@]}"
    falcon-submit --joblog log --resume-failed --env X=2 "${job[@]}"
    same "$(cat out/*/stdout | xargs)" '1 2'
}

@test "a resumed job replaces neither the running task nor the failure of another log" {
    job=(--shell 'echo $X; [ {} = 1 ] || sleep $X' ::: 1)
    falcon-submit --joblog b --env X=0 "${job[@]}"
    background falcon-submit --env X=60 --results out "${job[@]}" 2
    eventually grep -q 60 out/2/stdout
    eventually rm out/1/result.json
    fails 2 'out/2/ holds' falcon-submit --joblog b --resume --env X=0 --results out "${job[@]}" 2
    same "$(<out/2/stdout)" 60
    # shellcheck disable=SC2154 # set by background
    kill "$pid"
    finish "$pid"
    run -1 falcon-submit --joblog a --env X=bad --results shared "${job[@]}" 2
    fails 2 'shared/2/ holds' falcon-submit --joblog b --resume-failed --env X=0 --results shared "${job[@]}" 2
    same "$(<shared/2/stdout)" bad
}

@test "--resume goes on under other variables, as in a requeued batch job, and keeps the successes" {
    job=(--joblog log --results out --env X --shell 'echo $X' ::: 1)
    X=1 falcon-submit "${job[@]}"
    same "$(X=2 falcon-submit --resume "${job[@]}" 2)" '2 2'
    same "$(cat out/{1,2}/stdout)" "$(lines '1 1' '2 2')"
}

@test "a task's relative directory may be reached by a link, or moved with the results" {
    mkdir -p p/sub q/sub && ln -s p l
    echo '{"argv": ["echo", "hi"], "cwd": "sub"}' | tee p/t >q/t
    (cd l && falcon-submit --joblog log --results out --tasks t)
    (cd p && falcon-submit --joblog log --resume --results out --tasks t >../again)
    (cd p && falcon-submit --joblog log --results out --tasks t)
    (cd q && fails 2 'from another directory' falcon-submit --results ../p/out --tasks t)
    (cd q && fails 2 'input has changed' falcon-submit --joblog ../p/log --resume --tasks t)
    rmdir p/sub
    (cd l && falcon-submit --joblog log --resume --results out --tasks t >>../again)
    [ ! -s again ]
    mv p moved && mkdir moved/sub
    (cd moved && falcon-submit --results out --tasks t)
}

@test "a task's own variables count, and only in the hash that needs the key" {
    echo '{"argv": ["true"], "env": {"PIN": "1"}}' >t
    falcon-submit --env PIN=2 --results out --tasks t
    fails 2 'other --env or "env"' falcon-submit --env PIN=1 --results out --tasks - <<<'{"argv": ["true"], "env": {"PIN": "2"}}'
    falcon-submit --results plain true
    same "$(jq .provenance.command out/1/result.json)" "$(jq .provenance.command plain/1/result.json)"
    FALCON_DIR=$PWD/other falcon-submit --env PIN=2 --results guess --tasks t
    [ "$(jq .provenance.env out/1/result.json)" != "$(jq .provenance.env guess/1/result.json)" ]
}

@test "a failure is kept from a job that has nothing to resume" {
    run -1 falcon-submit --env X=1 --results out false
    for _ in 1 2; do
        fails 2 'other --env' falcon-submit --joblog log --resume --env X=2 --results out false
    done
}

@test "a running task's variables count, and --continue has the job's own from anywhere, under any key" {
    command=(--results out --shell 'echo $X; [ -e go ] || sleep 60')
    id=$(X=1 falcon-submit --detach --env X "${command[@]}")
    eventually grep -q 1 out/1/stdout
    fails 2 'other --env' falcon-submit --env X=2 "${command[@]}"
    falcon-submit --cancel "$id"
    touch go
    other=$(FALCON_DIR=$PWD/other falcon-submit --detach --env X=2 "${command[@]}")
    FALCON_DIR=$PWD/other fails 2 'other --env' falcon-submit --wait "$other"
    rm "$FALCON_DIR/key"
    (cd / && X=2 falcon-submit --continue "$id")
    same "$(falcon-submit --wait "$id") $(jq .exit out/1/result.json)" '1 0'
}

@test "a result of version 0.1.0 is known by its arguments, and output without a result is kept" {
    falcon-submit --joblog log --results out echo ::: a
    jq 'del(.provenance)' out/1/result.json >old && mv old out/1/result.json
    fails 2 'another command' falcon-submit --results out echo b
    fails 2 'another command' falcon-submit --results out --pipe echo a <<<input
    fails 2 'another command' falcon-submit --results out --worker echo a ::: value
    fails 2 'another command' falcon-submit --results out --function echo:a
    falcon-submit --env X=1 --results out echo a
    mkdir out/2 && echo unfinished >out/2/stdout
    fails 2 'out/2/ holds' falcon-submit --env X=1 --results out echo ::: a b
    fails 2 'out/2/ holds' falcon-submit --joblog fresh --resume --env X=1 --results out echo ::: a b
    jq 'del(.provenance)' out/1/result.json >old && mv old out/1/result.json
    same "$(falcon-submit --joblog log --resume --results out echo ::: a b)" b
}
