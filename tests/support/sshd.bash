# Hosts that are reached through a real sshd on loopback. Load it after common.bash.
#
# Each host has a name, a home in hosts/NAME, and a user who exists only there. The host `head` is
# the test's own: it has this machine's name and the test's state directory. ssh and scp read no
# configuration but the test's, in which every name leads to loopback.
# shellcheck disable=SC2154 # $pid is set by common.bash

teardown() {
    end_remote_executors
    end_started
}

# The executors that logins have left behind, by the ids in their files.
remote_executors() {
    local file id
    while read -r file; do
        id=$(<"$file")
        if grep -qsFxz "SSH_TEST=$BATS_TEST_TMPDIR" "/proc/$id/environ"; then echo "$id"; fi
    done < <(find "$BATS_TEST_TMPDIR/work/hosts" \( -name pid -o -name executor.pid \) -size +0 2>/dev/null)
}

end_remote_executors() {
    local id
    for id in $(remote_executors); do kill -KILL "$id" 2>/dev/null || true; done
}

set_up_ssh() {
    local program
    for program in sshd ssh scp ssh-keygen; do
        command -v "$program" >/dev/null || skip "$program is not installed"
    done
    { [ "$EUID" = 0 ] && unshare --mount --uts true; } 2>/dev/null || skip "a private sshd takes root"
    SSH=$PWD/ssh
    mkdir -p "$SSH/bin"
    ssh-keygen -q -t ed25519 -N '' -f "$SSH/host"
    ssh-keygen -q -t ed25519 -N '' -f "$SSH/user"
    echo "test $(<"$SSH/host.pub")" >"$SSH/known_hosts"
    cat >"$SSH/config" <<END
HostName 127.0.0.1
User tester
IdentityFile "$SSH/user"
IdentityAgent none
HostKeyAlias test
UserKnownHostsFile "$SSH/known_hosts"
GlobalKnownHostsFile /dev/null
StrictHostKeyChecking yes
KexAlgorithms curve25519-sha256
Include "$SSH/*.port"
# No name leads to the machine's own sshd.
Host *
ProxyCommand false
END
    for program in ssh scp; do
        lines '#!/bin/sh' "exec $(command -v "$program") -F '$SSH/config' \"\$@\"" >"$SSH/bin/$program"
        chmod +x "$SSH/bin/$program"
    done
    PATH=$SSH/bin:$PATH
}

sshd_has_started() {
    [ -s "$SSH/$1.pid" ] || is_gone "$pid"
}

# start_sshd NAME [SETTING]...: leaves its id in $pid. REMOTE_PATH replaces the PATH of its logins.
start_sshd() {
    [ "${SSH:-}" = "$PWD/ssh" ] || set_up_ssh
    local name=$1 home=$PWD/hosts/$1 hostname=$1 port
    local variables=("PATH=${REMOTE_PATH:-$PATH}" "SSH_TEST=$BATS_TEST_TMPDIR"
        "ASAN_OPTIONS=${ASAN_OPTIONS:-}" "UBSAN_OPTIONS=${UBSAN_OPTIONS:-}")
    mkdir -p "$home"
    if [ "$name" = head ]; then
        hostname=$(uname -n)
        variables+=("FALCON_DIR=$FALCON_DIR")
        mkdir -p "$home/.local/state"
        ln -s "$FALCON_DIR" "$home/.local/state/falcon"
    fi
    lines "tester:*:0:0::$home:/bin/sh" 'sshd:*:65534:65534::/run/sshd:/bin/false' >"$SSH/$name.passwd"
    lines "${@:2}" "HostKey \"$SSH/host\"" "AuthorizedKeysFile \"$SSH/user.pub\"" "PidFile \"$SSH/$name.pid\"" \
        'AuthenticationMethods publickey' 'UsePAM no' 'StrictModes no' 'DisableForwarding yes' \
        'Subsystem sftp internal-sftp' "SetEnv $(printf '"%s" ' "${variables[@]}")" >"$SSH/$name.conf"

    # sshd cannot pick a port, and exits if ours is taken. It needs /run/sshd, here in a /run of its own.
    for _ in 1 2 3 4 5; do
        port=$((10000 + RANDOM % 20000))
        # shellcheck disable=SC2016 # for the inner shell
        background unshare --mount --uts sh -ec '
            mount -n -t tmpfs -o mode=755 run /run
            mkdir /run/sshd
            mount -n --bind "$1.passwd" /etc/passwd
            hostname "$2"
            exec "$3" -D -f "$1.conf" -E "$1.log" -o "ListenAddress 127.0.0.1:$4"
        ' sshd "$SSH/$name" "$hostname" "$(command -v sshd)" "$port" </dev/null
        eventually sshd_has_started "$name"
        [ -s "$SSH/$name.pid" ] || continue
        lines "Host $name" "Port $port" 'ProxyCommand none' >"$SSH/$name.port"
        return
    done
    cat "$SSH/$name.log" >&2
    return 1
}
