# Completion for iotide. The command itself tells what may come next, from its tables of options.

function __iotide_complete
    set -l words (commandline -opc)
    set -l typed (commandline -ct)
    set -l answer (iotide help --complete $words[2..] "$typed" 2>/dev/null)
    set -l option (string match -r -- '^-[^=]*=' "$typed")
    set -l value (string replace -r -- '^-[^=]*=' '' "$typed")
    switch "$answer[1]"
        case words
            string join \n -- "$option"$answer[2..]
        case folders
            string join \n -- "$option"(__fish_complete_directories "$value" '')
        case 'command *'
            set -l first (math (string split ' ' $answer[1])[2] + 1)
            complete -C (string join ' ' -- (string escape -- $words[$first..]) "$typed")
        case '*'
            string join \n -- "$option"(__fish_complete_path "$value")
    end
end

complete -c iotide -f -a '(__iotide_complete)'
