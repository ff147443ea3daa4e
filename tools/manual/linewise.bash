# shellcheck shell=bash
# The table gives the commands for '', the options for 'COMMAND', and what the value may be for
# 'COMMAND OPTION'.

_linewise_offer() {
    mapfile -t COMPREPLY < <(compgen -W "$1" -- "$2")
    [[ ${COMPREPLY[0]-} != *= ]] || compopt -o nospace
}

_linewise_value() {
    case $1 in
    TEXT) ;;
    FILE) compopt -o default ;;
    FOLDER) compopt -o dirnames ;;
    *) _linewise_offer "$1" "$2" ;;
    esac
}

_linewise() {
    local word=$2 previous=$3 command=${COMP_WORDS[1]} value
    # The shell makes a word of the sign in --option=value.
    [[ $previous != = ]] || previous=${COMP_WORDS[COMP_CWORD - 2]}
    value=$(_linewise_table "$command $previous")
    COMPREPLY=()

    if ((COMP_CWORD == 1)) && [[ $word == -* ]]; then
        _linewise_offer "$(_linewise_table linewise)" "$word"
    elif ((COMP_CWORD == 1)); then
        _linewise_offer "$(_linewise_table '')" "$word"
    elif [[ $previous == -- && $word != */* ]]; then
        mapfile -t COMPREPLY < <(compgen -c -- "$word")
    elif [[ " ${COMP_WORDS[*]:0:COMP_CWORD} " == *" -- "* ]]; then
        compopt -o default
    elif [[ $value ]]; then
        _linewise_value "$value" "$word"
    elif [[ $word == -* ]]; then
        _linewise_offer "$(_linewise_table "$command")" "$word"
    else
        compopt -o default
    fi
}

complete -F _linewise linewise
