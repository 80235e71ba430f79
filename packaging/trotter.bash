# shellcheck shell=bash
# Completion for Trotter. The options come from the program's own --help; the rest are file names.

_trotter() {
    local program=${1/#\~\//$HOME/} word=$2 options
    COMPREPLY=()
    [[ $word == -* ]] || return 0
    options=$("$program" --help 2>/dev/null | sed -n 's/^  \(-.,\|   \) \(--[A-Za-z_-]*\).*/\2/p')
    mapfile -t COMPREPLY < <(compgen -W "$options" -- "$word")
}

# `pig` is completed only where it is Trotter's second name, which is how this file is then loaded.
complete -o default -F _trotter trotter
[[ ${BASH_SOURCE[0]} != */pig ]] || complete -o default -F _trotter pig
