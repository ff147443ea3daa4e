# The table gives the commands for '', and the options for 'COMMAND'.

_linewise_commands() {
    local -a reply
    _linewise_table ''
    _describe command reply
}

_linewise() {
    local -a reply
    local -i dashes=${words[(i)--]}
    if ((CURRENT == 2)); then
        _linewise_table linewise
        _arguments : $reply '1: :_linewise_commands'
    elif ((dashes < CURRENT)); then
        shift dashes words
        ((CURRENT -= dashes))
        _normal
    else
        shift words
        ((CURRENT--))
        _linewise_table $words[1]
        _arguments -s : $reply '*:file:_files'
    fi
}

_linewise "$@"
