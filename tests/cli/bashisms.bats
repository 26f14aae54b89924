#!/usr/bin/env bats
# A script that needs bash is refused where /bin/sh is another shell, and runs with --shell=bash.
# shellcheck disable=SC2016,SC2154 # scripts for other shells; variables set by common.bash

load ../support/common
load ../support/jobs

needs_other_sh() {
    [ -z "$(/bin/sh -c 'echo "${BASH_VERSINFO-}"')" ] || skip "/bin/sh is bash"
}

# outcome SHELL SCRIPT: what it prints, its status, and the files that it leaves.
outcome() (
    mkdir "try$BASHPID" && cd "try$BASHPID" && mkdir d && echo : | tee a >b
    env -u HOSTNAME "$1" -c "$2" 2>/dev/null </dev/null && echo succeeded
    grep -rc '' . | sort
)

# Reads scripts, in which \N is a newline, and prints the guard and the script of each.
guards() {
    sed 's/\\N/\n/g; s/$/\x0/' | sed -z 's/^\n//' | head -c -1 >scripts
    falcon-submit --dry-run --json --shell -0 -a scripts | jq -j '.guard // "", "\u0000", .argv[2], "\u0000"'
}

@test "what dash does otherwise than bash has a guard, which stops dash and not bash" {
    command -v dash || skip "dash is not installed"
    count=0
    while IFS= read -rd '' guard && IFS= read -rd '' script; do
        echo "$script"
        in_bash=$(outcome bash "$script")
        [ "$in_bash" != "$(outcome dash "$script")" ]
        fails 2 'use --shell=bash' env -u HOSTNAME dash -c "${guard}touch ran; $script"
        same "$(outcome bash "$guard$script")" "$in_bash"
        count=$((count + 1))
    done < <(
        guards <<'END'
false &>log
false&>>log
echo "$(false &>log || echo no)"
echo `false &>log || echo no`
echo x >&log
echo x |& cat
cat <<<x
cat <(echo x)
[[ c > b ]]
if true; then ! [[ -e a ]]; fi
((2 > b))
for ((i = 0; i < 1; i++)); do echo $i; done
echo $'a\tb'
echo $[1 + 2]
rm -f {a,b}
touch x{1..3}
echo {a..c}
rm [^a]
case b in [^a]) echo yes;; esac
echo -e x
v=1 echo -ne x
[ a == a ]
v=1; test -v v
source ./a
pushd d >/dev/null; rm -f a
declare v=1; echo $v
let v=1; echo $v
v=a; v+=b; echo $v
v=(a b); echo $v
v[0]=a; echo $v
v=abc; echo "${v/a/b}" | cat
v=abc; echo ${v:1} | cat
v=abc; echo ${v^^} | cat
v=abc; w=v; echo ${!w} | cat
echo "$(<a)"
i=1; echo $((++i))
echo $((2 ** 3))
echo ab | { read -rn1 v; echo $v; }
printf -v v x; echo $v
printf '%q' 'a b'
trap 'echo failed' ERR; false; true
echo x 10>a
function f { :; }; f
echo "x$RANDOM" | tr -s 0-9 '[0*]'
echo $((RANDOM + RANDOM + RANDOM > 0))
echo $((RANDOM == 0 && RANDOM == 0))
false | true; exit $PIPESTATUS
touch "out.$HOSTNAME"
echo $(case x in x) echo -e y;; esac)
case x in y) ;; x|z) source ./a;; esac
cat <<E\Nit's $(echo -e x)\NE
cat <<'E'\Nit's\NE\Nfalse &>log
: # it's\Nfalse &>log
END
    )
    same $count 53
    [ ! -e ran ]
}

@test "what only looks like bash has no guard, and does the same in both shells" {
    command -v dash || skip "dash is not installed"
    count=0
    while IFS= read -rd '' guard && IFS= read -rd '' script; do
        echo "$script"
        same "$guard" ''
        same "$(outcome dash "$script")" "$(outcome bash "$script")"
        count=$((count + 1))
    done < <(
        guards <<'END'
echo '&>' "a&>b" \&\> 'x{a,b}' "{1..3}" '$RANDOM' \$RANDOM # &>log
true & >log; wait
true &&>log
echo x >&2 2>&1 >&- 3<&0; fd=1; echo x >&$fd; echo y >&"1"
echo source let [[ declare == -e
echo x -e; echo -n x; echo -exit
((echo a); echo b) | cat
echo $((1 - -1)) $((2--1)) $(( (1 << 2) * (3) )) "a$" "$"'b'
v={a,b}; echo "$v" {} {a} a,b {a..} ${v:-x} ${w:=y} ${v%,*} ${#v} ${w:+"a/b"}
echo a1 | sed s/[^0-9]//; echo [[:alpha:]] [!a]
[ == = == ] && [ a = a ]
case source in source) echo a;; let|declare) ;; (pushd) ;; esac
for source in let; do echo $source; done
source() { . "$@"; }; source ./a
SECONDS=0; UID_=1; echo ${EUID:+} $UID_ $SECONDS >/dev/null
: $((SECONDS = 5)); echo $((SECONDS > 4))
getopts a OSTYPE -a; echo $OSTYPE
echo 1 | awk '{ a[$1] += 1; if (($1) == 1) print $1, $2 }'
cat <<E\N[[ a &> b {a,b} $'x'\NE
cat <<-'E'\N$RANDOM $(source x)\NE
printf '%s 100%%q\n' a; echo a | { read -r v; echo $v; }
if [ -n "${BASH_VERSION-}" ]; then source ./a; else . ./a; fi
END
    )
    same $count 22
}

@test "a local job refuses such a COMMAND before anything runs, and --shell=bash runs it" {
    needs_other_sh
    fails 2 '&> needs bash' falcon-submit --joblog log --shell 'touch ran; false &>{}' ::: a
    fails 2 '&> needs bash' falcon-submit --detach --shell=sh touch ran '&>' a
    BASH_VERSION=5 fails 2 '[[ needs bash' falcon-submit --worker --shell 'touch ran; [[ a ]]' ::: a
    fails 2 'needs bash' falcon-submit --shell 'touch ran {1..{}}' ::: 2
    fails 2 '>&FILE needs bash' falcon-submit --shell 'touch ran >&{}.log' ::: a
    same "$(ls)" ''
    same "$(falcon-submit --header : --shell 'echo x >&{fd}' ::: fd 1)" x
    fails 0 'needs bash' falcon-submit --dry-run --shell 'false &>a'
    fails 1 'task 1 failed' falcon-submit --shell=bash 'ls missing &>{}' ::: a
    grep missing a
    same "$(falcon-submit --env SECONDS=5 --shell 'echo $SECONDS {}' ::: '&>')" '5 &>'
    echo UID=7 >settings
    same "$(falcon-submit --shell '. ./settings; echo ${UID?}')" 7
    same "$(falcon-submit --worker --shell=bash 'while read -r v; do echo "${v^^}"; done' ::: a)" A
    fails 2 "'zsh' is not sh or bash" falcon-submit --shell=zsh true
}

@test "a script from the input or from a task file fails alone" {
    needs_other_sh
    fails 1 'not run: &> needs bash' falcon-submit --shell ::: 'touch ran &>log' 'echo fine'
    same "$(printed)" fine
    lines '{"shell": "touch ran &>log"}' '{"argv": ["echo", "&>"]}' >tasks
    fails 1 'not run: &> needs bash' falcon-submit --tasks tasks
    same "$(printed)" '&>'
    [ ! -e ran ]
    falcon-submit --shell=bash --tasks tasks
    rm ran
}

@test "on a cluster it is the executor's /bin/sh that counts" {
    needs_other_sh
    start_switch
    start_executor 1
    fails 1 'not run: &> needs bash' falcon-submit --shell 'touch ran &>log'
    fails 1 'not run: <( needs bash' falcon-submit --shell 'touch ran; diff <(ls) <(ls)'
    run ! falcon-submit --worker --shell 'touch ran &>log; cat' ::: a
    has "$output" 'not run: &> needs bash'
    [ ! -e ran ]
    unshare --mount true 2>/dev/null || skip "making a mount namespace takes root"
    start_executor_by 1 unshare --mount bash -c 'mount --bind /bin/bash "$(readlink -f /bin/sh)" && exec "$@"' - \
        falcon-exec --slots 1 --provide bash
    falcon-submit --require bash --shell 'echo {} &>log' ::: a
    same "$(<log)" a
}

@test "--shell=bash gives any value whole in bash's own quotes, and guards its arithmetic" {
    value=$'a  \'b\' "c" \\n {x,y} ~ * $(touch hit)'
    script='printf "%s|" {} $'"'\\'{}\\t'"' $"{}" "$(cat <<<{})" "$(cat <(printf %s {}))"; [[ {} == {} ]]'
    same "$(falcon-submit --shell=bash "$script" ::: "$value")" "$value|'$value"$'\t'"|$value|$value|$value|"
    fails 1 'could evaluate a command' falcon-submit --shell=bash '[[ {} -eq 1 ]] && echo one' ::: 'a[$(touch hit)]' 1
    same "$(printed)" one
    [ ! -e hit ]
}

@test "--shell=bash calls exported functions, and its jobs are logged and stored as scripts" {
    # shellcheck disable=SC2317 # called by the tasks
    twice() { echo "$1$1"; }
    export -f twice
    job=$(falcon-submit --detach --joblog log --shell=bash twice ::: 'a b')
    same "$(falcon-submit --wait "$job" --json | jq -c '[.argv, .stdout]')" '[["bash","-c","twice '"'a b'"'"],"a ba b\n"]'
    same "$(sed 1d log | cut -f9)" "twice 'a b'"
    same "$(falcon-submit --joblog log --resume --shell=bash twice ::: 'a b' c)" cc
}
