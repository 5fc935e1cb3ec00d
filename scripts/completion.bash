# Bash completion for weft. Commands, options and their choices come from its own help.

_weft() {
    local weft=${COMP_WORDS[0]} word=$2 previous=$3 choices=
    [ "$previous" != = ] || previous=${COMP_WORDS[COMP_CWORD - 2]}
    [ "$word" != = ] || word=
    if [ "$COMP_CWORD" = 1 ] || [ "$previous" = help ]; then
        choices="$("$weft" --help | sed -nE 's/^  ([a-z]+) .*/\1/p') --help --version --list-passes"
    elif [ "$previous" = --disable ]; then
        choices=$("$weft" --list-passes)
    else
        choices=$("$weft" help "${COMP_WORDS[1]}" 2>/dev/null | awk -v word="$word" -v previous="$previous" '
            /^  -/ {
                sub(/^  -., /, "")
                if (word ~ /^-/) print $1
                else if ($1 == previous && gsub(/\|/, " ", $2)) print $2
            }')
    fi
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -o default -F _weft weft
