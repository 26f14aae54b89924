#!/usr/bin/env bats
# --shell never runs a value, whichever shell /bin/sh is. Each task's guard and script come from
# --dry-run, and are given to bash under the name sh.
# shellcheck disable=SC2016,SC2154 # scripts for other shells; variables set by common.bash

load ../support/common
load ../support/jobs

# in_shell SHELL SCRIPT VALUE...: runs the task that has one value from each source.
in_shell() {
    local value sources=() script
    for value in "${@:3}"; do sources+=(::: "$value"); done
    script=$(falcon-submit --dry-run --json --shell "$2" "${sources[@]}" | jq -er '.guard + .argv[2]') || return 99
    (exec -a sh "$1" -c "$script" </dev/null)
}

# stopped VALUE...: reads scripts, in which a line may end with \n. Each must run a command from the
# values when they are merely quoted, which proves the case, and must not as a task.
stopped() {
    local line script
    while IFS= read -r line; do
        script=${line//\\n/$'\n'}
        echo "$line"
        merely_quoted=${script//'{}'/'{1}'}
        merely_quoted=${merely_quoted//'{1}'/'${ONE+"$ONE"}'}
        (ONE=$1 TWO=${2:-} exec -a sh bash -c "${merely_quoted//'{2}'/'${TWO+"$TWO"}'}" </dev/null >/dev/null 2>&1) || true
        rm hit
        fails 2 'not run' in_shell bash "$script" "$@"
        [ ! -e hit ]
    done
}

@test "bash does not evaluate a value as arithmetic" {
    stopped 'a[$(touch hit)]' <<'END'
echo $(({}+1))
echo "$(( (1 + {}) * 2 ))"
echo $[{}]
(({} > 1)) && echo big
for ((i = 0; i < {}; i++)); do :; done
[[ {} -eq 1 ]]
[[ -n x && ( 1 -lt {} ) ]]
[[ -n x &&\n{} -ge 1 ]]
let x={}
command let x={}
"let" 2>&1 x={}
b=(1 2); echo ${b[{}]}
b=(1 2); echo "${#b[{}]}"
b[{}]=1
b=([{}]=1)
s=abc; echo ${s:{}}
s=abc; echo "${s:0:{}}"
set -- a; echo "${@:{}}"
echo ${$:{}}
c=let; $c {}
declare -i n={}
typeset -i n; n={}
f() { local -i n={}; }; f
RANDOM={}
OPTIND={}
for RANDOM in {}; do :; done
END
}

@test "nor one that gets there through variables, functions, pipes or files" {
    stopped 'a[$(touch hit)]' <<'END'
n={}; echo $((n + 1))
n={}; m=$n; k="${m}"; echo $(($k))
n={}; m=n; echo $((m))
n=1; n+=+{}; echo $((n))
export n={}; [[ n -gt 0 ]]
: "${n:={}}"; echo $((n))
n={}; echo $((${n%.txt}))
for n in 1 {}; do echo $((n)); done
f() { echo $(($1)); }; f {}
f() { echo $((n)); }; n={} f
set -- {}; echo $(($*))
: {}; echo $((_))
echo {} | { read -r n; echo $((n)); }
echo {} | { read -r; echo $((REPLY)); }
echo {} >file; echo $(($(cat file)))
echo {} >file; n=`cat file`; echo $((n))
printf -v n %s {}; echo $((n))
b=({}); echo $((b[0]))
b[1]={}; echo $((b[1]))
[[ {} =~ .* ]]; echo $((BASH_REMATCH))
n={}; cat <<E\nit's $((n))\nE
n={}; trap 'echo $((n))' EXIT
n={}; echo $'\'' $((n)) $'\''
n={}; echo "$(case x in x) let n;; esac)"
n={}; echo ${n%% #*} >/dev/null; let 'n + 1'
END
}

@test "nor one that is taken as a variable's name" {
    stopped 'a[$(touch hit)]' <<'END'
read -r {}
a=(1); unset {}
a=(1); n={}; unset 'a[n]'
printf -v {} x
test -v {}
[ ! -v {} ]
[[ -v {} ]]
declare {}=1
f() { local {}=1; }; f
n={}; echo ${!n}
declare -n r={}; echo $r
true & wait -p {} -n
END
    stopped '-va[$(touch hit)]' <<<'printf {} x'
    stopped -v 'a[$(touch hit)]' <<<'[ {1} {2} ]'
    stopped '-v a[$(>hit)]' <<<'v={}; [ $v ]'
}

@test "nor one that bash expands a second time" {
    stopped '$(touch hit)' <<'END'
echo x >&{}
compgen -W {}
v={}; echo "${v@P}"
PS4={}; set -x; :
END
    stopped '\044(touch hit)' <<<'v={}; echo "${v@P}"'
    stopped '($(touch hit))' <<'END'
declare -a b={}
b=(); declare b={}
END
}

@test "a builtin or an assignment is found wherever a command can start" {
    stopped 'a[$(touch hit)]' <<'END'
v=1 w="a b" let x={}
>/dev/null 2>&1 let x={}
{fd}>/dev/null let x={}
! time command -p builtin let x={}
$nothing let x={}
jobs -x let x={}
if let x={}; then :; fi
if [[ -n x ]] then let x={}; fi
if { :; } then let x={}; fi
while :; do let x={}; break; done
set -- 1; for i do let x={}; done
case x in x) let x={};; esac
case x in (x) b[{}]=1;; esac
echo $(case x in x) let x={};; esac)
echo "$(let x={})"
echo `let x={}`
cat <(let x={})
function f { let x={}; }; f
retry() { "$@" || "$@"; }; retry let x={}
x=$[1 + 2] n={}; echo $((n))
${DRY:+/bin/echo} let x={}
$(command -v /nope) let x={}
echo ${x:-] #}; let x={}
echo ${x:-"}" #}; let x={}
echo ${x:-$(echo }) #}; let x={}
c=printf; $c -v {} x
c=test; $c -v {}
c=[; $c -v {} ]
c=local; f() { $c {}=1; }; f
${LET:-let} x={}
c=${C:-let}; $c x={}
$(echo let) x={}
o=-k; set $o; f() { echo $((n)); }; f n={}
set -k; f() { echo $((n)); }; f n={}
v=1 b[1 + {}]=1; b[1 + {}]=1
b=(x [{}]=1)
: {b[{}]}>/dev/null
declare v=1 n={}; echo $((n))
getopts a: n -a {}; echo $((OPTARG))
o=-v; printf $o n %s {}; echo $((n))
echo {} | { mapfile -t n; echo $((n)); }
echo {} | { c=read; $c n; echo $((n)); }
: # it's {}\nlet x={}
: ${v:- #}; let x={}
: a#b $#; let x={}
: `: #`; let x={}
n={}; cat <<E\n# $((n))\nE
END
}

@test "words that only look like builtins, assignments or names stop nothing" {
    for shell in bash /bin/sh; do
        mkdir -p year=2020 && echo 'let a' >year=2020/a.js
        same "$(in_shell $shell 'grep -c let {}' year=2020/a.js)" 1
        same "$(in_shell $shell 'n=`echo 1`; echo $(echo a) let {}' a--b)" 'a let a--b'
        same "$(in_shell $shell 'echo $(echo a) let {}' a--b)" 'a let a--b'
        same "$(in_shell $shell 'echo {} # let {} run' a--b.js)" a--b.js
        same "$(in_shell $shell $'echo {} # or; let `x` $(({}))\n: $((1))' a--b.js)" a--b.js
        same "$(in_shell $shell 'echo ./sim --set opt[{1}]=3 {2}' lr --fast)" './sim --set opt[lr]=3 --fast'
        same "$(in_shell $shell 'echo curl -d filter[{1}]={2}' name YWJj==)" 'curl -d filter[name]=YWJj=='
        same "$(in_shell $shell 'n=3; echo train n={} steps=$((n*2))' a=b)" 'train n=a=b steps=6'
        same "$(in_shell $shell 'echo $(( {1} + 1 )) {2}' 0x10 --fast)" '17 --fast'
        same "$(in_shell $shell 'echo $((0x{1})) {2}' ff --fast)" '255 --fast'
        fails 2 'no number' in_shell $shell 'echo $((0x{}))' f,PATH=0
        fails 2 'no number' in_shell $shell 'echo $(({}))' 0x1+x--
    done
    same "$(in_shell bash 'echo $(({1} + 16#{2})) {3}' 16#ff a --fast)" '265 --fast'
    name='Report (final) $5.txt'
    echo 'read me' >"$name"
    same "$(in_shell bash 'grep read {}' "$name")" 'read me'
    same "$(in_shell bash 'echo wait {}' "$name")" "wait $name"
    same "$(in_shell bash 'n=1; echo read . n mode=let RANDOM {} $((n))' "$name")" "read . n mode=let RANDOM $name 1"
    same "$(in_shell bash 'echo cargo test {1} {2}' a 'Vec<(u8)>')" 'cargo test a Vec<(u8)>'
}

@test "a command is found however the values spell it" {
    stopped 'a[`touch hit`]' <<<'echo $(({}))'
    stopped 'a[$' '(touch hit)]' <<<'echo $(({1}{2}))'
    fails 2 'not run' in_shell bash 'echo $(({1})) {2}' falcon_2 'a[$(touch hit)]'
    fails 2 'not run' in_shell bash 'echo $(({/}))' 'dir/a[$(touch hit)]'
    fails 2 'not run' in_shell bash "$(printf ': %17000s;' '')"' echo $(({}))' 'a[$(touch hit)]'
    [ ! -e hit ]
}

@test "in no shell does a value assign to a variable" {
    for shell in bash /bin/sh; do
        for script in 'echo $(({}))' 'n={}; echo $(($n + 1))' 'for n in {}; do echo $(($n)); done'; do
            for value in PATH=0 'x += 1' x++; do
                fails 2 'no number' in_shell $shell "$script" "$value"
            done
        done
    done
    fails 2 'no number' in_shell bash '[[ {} -eq 0 ]]' PATH=0
    fails 2 'no number' in_shell bash 'echo $(({1})) {2}' falcon_2 PATH=0
}

@test "numbers and ordinary names still go through arithmetic" {
    for shell in bash /bin/sh; do
        for pair in 41:42 -3:-2 0x10:17 '2 * (3 + 4):15' '1 == 1:0'; do
            same "$(in_shell $shell 'echo $(({}+1))' "${pair%:*}")" "${pair#*:}"
        done
        same "$(in_shell $shell 'echo $(({1} * 2)) {2}' 4 --lr=0.1)" '8 --lr=0.1'
        for name in 'Outer$1.class' 'photo (1) [2].jpg' year=2020; do
            lines a b >"$name"
            same "$(in_shell $shell 'f={}; n=$(wc -l <"$f"); echo $((n + $(wc -l <{}))) {}' "$name")" "4 $name"
        done
    done
    same "$(in_shell bash 'declare -A m; m[{}]=1; echo "${m[{}]}"' a=b)" 1
}

@test "any value arrives whole in a script that does not evaluate it" {
    value='n=a[$(touch hit)] `touch hit`'
    while IFS= read -r script; do
        echo "$script"
        same "$(in_shell bash "$script" "$value")" "$value"
    done <<'END'
printf '%s\n' {}
: $((1 << 2)) $(({#} * 2)) $((RANDOM % 5 + FALCON_SLOT)); echo {}
i=0; i=$((i + 1)); v={}; : $((i * ${#v})); echo "$v"
for ((i = 0; i < 1; i++)); do echo {}; done
[ -f {} ] || [ {} = x ] || [ $? -eq 0 ] || echo {}
[[ {} == n* && $? -eq 0 ]] && echo {}
v={}; [ -n "$v" ] && echo "${v:0:100}"
export V={}; printenv V
f() { local v="$1"; echo "${v:-none}"; }; f {}
echo {} | while IFS= read -r line; do echo "$line"; done 2>&1
echo {} | awk '{ seen[$0] = 1; print (($0)) }'
echo "let us read {}" >&2; echo {}
sleep 0 & wait $!; unset v; echo {}
END
    [ ! -e hit ]
}

@test "a task that is stopped fails alone, and only bash stops it" {
    [ ! /bin/sh -ef /bin/bash ] || skip "/bin/sh is bash"
    script='n=$(echo {} | wc -c); echo $((n - 1))'
    same "$(falcon-submit -k --shell "$script" ::: ab '$(touch hit)' | xargs)" '2 12'
    unshare --mount true 2>/dev/null || skip "making a mount namespace takes root"
    fails 1 'task 2 failed' unshare --mount bash -c 'mount --bind /bin/bash "$(readlink -f /bin/sh)" && "$@"' - \
        falcon-submit -k --shell "$script" ::: ab '$(touch hit)' abc
    same "$(printed | xargs)" '2 3'
    has "$(<../stderr)" 'the shell is bash'
    [ ! -e hit ]
}

@test "the guard is no part of a task's command, wherever that is shown or stored" {
    script='echo $(({}))' command='falcon_1=x=1; echo $((${falcon_1+"$falcon_1"}))'
    same "$(falcon-submit --dry-run --shell "$script" ::: x=1 | tr -d "'")" "$command"
    fails 1 'no number' falcon-submit --joblog log --shell "$script" ::: x=1
    same "$(sed -n 's/.*(exit 2): //p' ../stderr | tr -d "'")" "$command"
    same "$(sed 1d log | cut -f7,9 | tr -d "'")" $'2\t'"$command"
    same "$(falcon-submit --json --shell "$script" ::: x=1 2>/dev/null | jq -r '.argv[2]' | tr -d "'")" "$command"
    job=$(falcon-submit --detach --shell "$script" ::: x=1)
    fails 1 'no number' falcon-submit --wait "$job"
    same "$(grep -ac 'exit 2;' "$FALCON_DIR/jobs/$job/journal")" 0
}

@test "a task that version 0.1.0 logged is skipped, though it would now have a guard" {
    falcon-submit --joblog log true
    sed -i 2d log
    printf '1\t:\t1.000\t     0.001\t0\t2\t0\t0\t%s\n' 'falcon_1=a--b; echo $((${falcon_1+"$falcon_1"}))' >>log
    same "$(falcon-submit --joblog log --resume --shell 'echo $(({}))' ::: a--b 7)" 7
}

@test "a task's number or slot before a redirection is no descriptor" {
    falcon-submit -j1 --count 3 --shell 'echo {#}>>numbers; echo 0{%}>>slots'
    same "$(xargs <numbers) $(xargs <slots)" '1 2 3 01 01 01'
    same "$(falcon-submit -k --count 2 --shell 'echo "a {#}>b" $(( {#}<<2 ))' | xargs)" 'a 1>b 4 a 2>b 8'
}

@test "no word with a task's number or slot is a descriptor, wherever it stands" {
    while IFS='~' read -r line expected; do
        echo "$line"
        rm -f f
        falcon-submit -j1 --count 1 --shell=bash "${line//\\n/$'\n'}"
        same "$(xargs <f)" "$expected"
    done <<'END'
echo {#}0>f; echo {#}{%}>>f; echo 1{%}2{#}3>>f; echo {#}\\n>>f~10 11 11213 1
echo a >1; cat <{#}>f; cat {#}<f >>f.2; cat f.2 >>f; rm f.2~a a
: "`echo {#}0>f`" "$(echo {#}1>>f)" $(( $(echo {#}2>>f; echo 0) ))~10 11 12
cat <<E >f\n<b>{#}</b> {#}>x\nE\necho {#}0>>f~<b>1</b> 1>x 10
cat <<<a >f; : $'\''; ((x = 1 << {#}, y = {#}0>9))\necho $x $y $[1<<{#}] {#}0>>f~a 2 1 2 10
echo ${v:-a {#}>b} $(({#}0>9)) '{#}0>c' x1{#}>f~a 1>b 1 10>c x11
function 1 { echo called; }; :;{#}>f~called
a[1<<1]=2; a[a[2] << 1]+=3; b=([0]=1 [1<<1]=4)\necho ${a[*]} ${b[2]} {#}>f~2 3 4 1
[[ a == @(a|b)#c ]]; echo {#}>f~1
END
    for test in 'a =~ (a|b)#c' 'a && a =~ a|#c' '(a =~ ^(a #b)$)'; do
        falcon-submit --count 1 --shell=bash "[[ $test ]]; echo {#}>f"
        same "$(<f)" 1
        rm f
    done
    run -1 timeout 20 falcon-submit --shell 'case {} =~ (a|b) echo {#}>f;; esac' ::: a
    falcon-submit --count 1 --shell 'echo "`echo {#}>f`"'
    same "$(<f)" 1
    falcon-submit -j1 -N2 --shell 'echo {1} {2}1>>short; echo {2}>>short' ::: a b c
    same "$(<short)" "$(lines 'a b1' b 'c 1' '')"
}
