#!/bin/bash
# Completion for bash: source this file. It asks each program's --help, so it cannot go stale.

# The words that a --help on stdin lists as its commands or kinds.
_falcon_tools_words() {
    sed -n '/^\(Commands\|Kinds\)/,/^$/s/^  \([a-z][a-z0-9-]*\)  .*/\1/p'
}

# A line for each option: its name, and the name of its value if it takes one.
_falcon_tools_options() {
    sed -n -e 's/^  \(-.\), \(--[a-z0-9-]*\)\( [^ ]\+\)\?.*/\1\3\n\2\3/p' \
        -e 's/^      \(--[a-z0-9-]*\)\( [^ ]\+\)\?.*/\1\2/p'
}

# Where it offers nothing, bash completes file names.
_falcon_tools() {
    local program=${1/#\~\//$HOME/} current=$2 previous=$3 help words options word
    COMPREPLY=()
    help=$("$program" --help 2>/dev/null) || return 0
    words=$(_falcon_tools_words <<<"$help")
    for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
        [ "$word" != -- ] || return 0
        if [ -n "$word" ] && grep -qxF -- "$word" <<<"$words"; then
            words=
            if [[ $help == *$'\nCommands'* ]]; then
                help=$("$program" "$word" --help 2>/dev/null)
                words=$(_falcon_tools_words <<<"$help")
            fi
        fi
    done
    options=$(_falcon_tools_options <<<"$help")
    [[ $previous != = && $'\n'$options != *$'\n'"$previous "* ]] || return 0
    [[ $current != -* ]] || words=$(grep -o '^--[^ ]*' <<<"$options")
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}

complete -o bashdefault -o default -F _falcon_tools \
    falcon-submit falcon-exec falcon-swctl a2a-plan ocs-sched trace-replay
