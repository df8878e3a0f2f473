#!/bin/bash
# A Referee bot that plays any game at random. Start from choose.
# Each message is one line of JSON. This finds what it needs in it with patterns.
export LC_ALL=C

# $line is the whole message, and $legal the moves, each in its quotes.
choose() {
    move=${legal[RANDOM % ${#legal[@]}]}
}

while read -r line; do
    [[ $line =~ \"type\":\ *\"([a-z]+)\" ]]
    case ${BASH_REMATCH[1]} in
        hello) echo '{"ready": true}' ;;
        start) [[ $line =~ \"seed\":\ *([0-9]+) ]] && RANDOM=${BASH_REMATCH[1]} ;;
        turn)
            [[ $line =~ \"legal\":\ *\[([^]]*)\] ]]
            IFS=, read -ra legal <<<"${BASH_REMATCH[1]}"
            choose
            echo "{\"move\": $move}"
            ;;
    esac
done
