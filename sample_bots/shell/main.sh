#!/bin/bash
# A Referee bot. Start from choose, at the end. referee.sh says what it can read.
source "$(dirname "$0")/referee.sh"

# Sets $size to the number of cards in a front pile. It takes a seat and the pile's number.
pile_size() {
    local front=seats.$1.front i
    for ((i = 0; i < ${view[$front.length]}; i++)); do
        [[ ${view[$front.$i.pile]} == "$2" ]] && size=${view[$front.$i.cards.length]}
    done
}

# Battle: attack where we have the most cards to spare, and add two together if we may.
best_attack() {
    local each words advantage best_advantage
    for each in "${legal[@]}"; do # such as "attack 0 1 3 7+5"
        words=($each)
        [[ ${words[0]} == attack ]] || continue
        pile_size "$seat" "${words[1]}"
        advantage=$size
        pile_size "${words[2]}" "${words[3]}"
        ((advantage -= size))
        [[ $each == *+* ]] && ((advantage += 1))
        if [[ -z $move ]] || ((advantage > best_advantage)); then
            move=$each best_advantage=$advantage
        fi
    done
}

# Durak: play the weakest card that we may. The hand is listed weakest first.
weakest_card() {
    local i each
    for ((i = 0; i < ${view[hand.length]}; i++)); do
        for each in "${legal[@]}"; do # such as "beat 9S"
            [[ $each == *"${view[hand.$i]}" ]] && move=$each && return
        done
    done
}

# Set $move to one of ${legal[@]}. What you print with `echo ... >&2` goes to your log.
choose() {
    case $game in
        battle) best_attack ;;
        durak) weakest_card ;;
    esac
    [[ $move ]] || move=${legal[RANDOM % ${#legal[@]}]}
}

run
