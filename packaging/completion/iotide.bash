# Completion for iotide. The command itself tells what may come next, from its tables of options.
# shellcheck shell=bash disable=SC2207

_iotide() {
    # bash also splits words at = and :, so join those that no blank divides.
    local line=${COMP_LINE:0:COMP_POINT} words=() starts=() i word
    for ((i = 0; i <= COMP_CWORD; i++)); do
        if ((i == 0)) || [[ $line == [[:space:]]* ]]; then
            line=${line#"${line%%[![:space:]]*}"}
            words+=("")
            starts+=("$i")
        fi
        word=${COMP_WORDS[i]}
        ((i == COMP_CWORD)) && word=$line
        words[${#words[@]} - 1]+=$word
        line=${line#"$word"}
    done

    local IFS=$'\n' answer=() first
    while read -r word; do
        answer+=("${word%%$'\t'*}")
    done < <("${1/#\~\//$HOME/}" help --complete "${words[@]:1}" 2>/dev/null)
    COMPREPLY=()
    case ${answer[0]-files} in
    words) COMPREPLY=("${answer[@]:1}") ;;
    files) compopt -o default ;;
    folders) compopt -o dirnames ;;
    command\ *)
        first=${starts[${answer[0]#command }]}
        if declare -F _command_offset >/dev/null; then # from the package bash-completion
            IFS=$' \t\n'
            _command_offset "$first"
        elif ((first == COMP_CWORD)); then
            compopt -o filenames
            COMPREPLY=($(compgen -c -- "$2"))
        else
            compopt -o default
        fi
        ;;
    esac
}
complete -F _iotide iotide
