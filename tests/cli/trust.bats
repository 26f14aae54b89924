#!/usr/bin/env bats
# The key, the token, and what a stranger can do.
# shellcheck disable=SC2154 # variables set by common.bash

load ../support/common

@test "the first switch makes a private key, which later ones keep" {
    umask 0
    for _ in 1 2 3; do background falcon-submit true; done
    for job in "${started[@]}"; do
        finish "$job"
        same "$status" 0
    done
    same "$(stat -c %a "$FALCON_DIR" "$FALCON_DIR/key" | xargs) $(ls "$FALCON_DIR")" '700 600 key'
    cp "$FALCON_DIR/key" before
    start_switch
    cmp "$FALCON_DIR/key" before
}

@test "a key that is exposed, damaged or missing gets advice" {
    start_switch
    chmod 640 "$FALCON_DIR/key"
    fails 2 "run 'chmod 600 $FALCON_DIR/key'" falcon-submit true
    fails 2 'chmod 600' falcon-exec
    fails 2 'chmod 600' falcon-swctl start
    chmod 600 "$FALCON_DIR/key"
    truncate -s 40 "$FALCON_DIR/key"
    fails 2 'not a key' falcon-submit true
    rm "$FALCON_DIR/key"
    fails 2 'there is no key; copy it' falcon-submit true
    fails 2 'there is no key; copy it' falcon-exec
    [ ! -e "$FALCON_DIR/key" ]
}

@test "another key gets no answer from the switch" {
    start_switch
    start_executor 1
    FALCON_DIR=other falcon-swctl token >/dev/null
    FALCON_DIR=other fails 3 'that it has the same key' falcon-submit --switch "$address" touch ran
    counter_reaches unauthorized 1
    counter_is enqueued 0
}

@test "a switch needs only the token" {
    FALCON_DIR=user falcon-swctl token >overheard
    start_switch --token-file - <overheard
    [ ! -e "$FALCON_DIR/key" ]
    FALCON_DIR=user background falcon-exec --switch "$address"
    same "$(FALCON_DIR=user falcon-submit --switch "$address" echo served)" served
}

@test "short, long and random datagrams are counted, and change nothing" {
    start_switch
    background falcon-submit true
    eventually counter_reaches queued 1
    for size in 1 39 40 72 1064 1473 9000 60000; do
        dd if=/dev/urandom bs="$size" count=1 iflag=fullblock status=none >"/dev/udp/${address/://}"
    done
    eventually counter_is malformed 8
    same "$(counter dispatched) $(counter queued)" "0 $(counter enqueued)"
}

@test "the token without the key runs no command" {
    start_switch
    start_executor 1
    falcon-swctl token >overheard
    has "$("$BUILD/tests/net/impostor" submit "$address" overheard)" refused:
    eventually grep -q 'it holds another key' ../executors.log
    same "$(falcon-submit echo served)" served
}

@test "the token without the key reads no command, and loses no task" {
    start_switch
    falcon-swctl token >overheard
    background falcon-submit echo secret >out
    job=$pid
    same "$("$BUILD/tests/net/impostor" execute "$address" overheard)" 'refused: it holds another key'
    background falcon-exec
    finish "$job"
    same "$(cat out)" secret
}

@test "idle and babbling callers do not hold up a submitter" {
    start_switch
    background falcon-submit echo served >out
    job=$pid
    eventually counter_reaches queued 1
    listener=$(ss -Hltnp | awk -v pid="pid=$job," 'index($0, pid) { print $4 }')
    has "$listener" 127.0.0.1:
    for _ in {1..600}; do exec {caller}<>"/dev/tcp/${listener/://}"; done
    head -c 100 /dev/urandom >&"$caller"
    background falcon-exec
    finish "$job"
    same "$(cat out)" served
}

@test "the programs work for a user who is not root" {
    [ "$(id -u)" -eq 0 ] || skip "every test does that"
    place=$(mktemp -d /tmp/falcon-test.XXXXXX)
    cp "$BUILD"/bin/* "$place"
    chown nobody "$place"
    cd "$place"
    run setpriv --reuid=nobody --regid=nogroup --clear-groups env -i HOME="$place" PATH="$place:/usr/bin:/bin" sh -c '
        falcon-submit id -un
        falcon-swctl start --listen 127.0.0.1:0 >/dev/null
        falcon-exec &
        falcon-submit id -un
        kill $!
        falcon-swctl stop'
    cd /
    rm -r "$place"
    same "$output" "$(lines nobody nobody)"
}
