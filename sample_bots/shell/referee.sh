# Talks to the referee, one JSON message a line. You need not change this file.
#
# Before each call of choose, it sets:
#   $game                  such as "battle"
#   $seat, $players        your seat, from 0, and the number of seats
#   ${legal[@]}            the moves to choose from
#   $move_ms, $reserve_ms  this move's allowance, and what is left of the game's reserve
#   ${view[PATH]}          the position as you see it; the game's rules list its keys
#   ${events[PATH]}        what was announced since your last turn
#   ${teams[PATH]}         the seats that win or lose together
#   ${options[PATH]}       the game's options
#   ${parameters[NAME]}    those from the command line: ${parameters[depth]:-3}
# A PATH leads into the JSON: ${view[hand.0]} is a first card, and ${view[hand.length]} their number.
# $RANDOM is seeded for each game, so a match can be repeated. Set $note to see a short text
# beside this move in the replay.

declare -A view events teams options parameters || { echo "This bot needs bash 4 or later." >&2; exit 1; }

# A jq program that turns each message into assignments for bash, with a zero byte after them.
TO_BASH='
def entries($path):
    if type == "array" then "[\($path + "length" | @sh)]=\(length)" else empty end,
    (keys[] as $key | .[$key] | "\($path)\($key)" as $here
        | if type == "array" or type == "object" then entries("\($here).")
          else "[\($here | @sh)]=\(@sh)" end);
def table: "(\([entries("")] | join(" ")))";

@sh "type=\(.type); " + if .type == "hello" then
    @sh "game=\(.game) " + "options=\(.options | table) "
    + "parameters=\(.parameters // {} | table)"
elif .type == "start" then
    @sh "seat=\(.seat) players=\(.players) RANDOM=\(.seed) "
    + "teams=\(.teams // [range(.players) | [.]] | table)"
elif .type == "turn" then
    @sh "legal=(\(.legal)) move_ms=\(.clock.move_ms) reserve_ms=\(.clock.reserve_ms) "
    + "view=\(.view | table) events=\(.events | table)"
else "" end + "\u0000"'

# Prints a text as JSON.
quote() {
    local text=${1//\\/\\\\}
    text=${text//\"/\\\"}
    printf '"%s"' "${text//[[:cntrl:]]/ }"
}

# Plays until the match is over.
run() {
    while read -r -d '' assignments; do
        eval "$assignments"
        if [[ $type == hello ]]; then
            echo '{"ready": true}'
        elif [[ $type == turn ]]; then
            move='' note=''
            choose
            printf '{"move": ' && quote "$move"
            [[ $note ]] && printf ', "note": ' && quote "$note"
            echo '}'
        fi
    done < <(jq --unbuffered --join-output "$TO_BASH")
}
