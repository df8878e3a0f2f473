// A Referee bot. Start from choose(), at the end. referee.hpp says what a Turn holds.
#include <cstdio>
#include <string>

#include "referee.hpp"

int pile_size(const Turn &turn, int seat, int number) {
    for (const json &pile : turn.view["seats"][seat]["front"]) {
        if (pile["pile"] == number) return pile["cards"].size();
    }
    return 0;
}

// Battle: attack where we have the most cards to spare, and add two together if we may.
std::string best_attack(const Turn &turn) {
    std::string best;
    int best_advantage = 0;
    for (const std::string &move : turn.legal) { // such as "attack 0 1 3 7+5"
        int pile, enemy, target;
        if (std::sscanf(move.c_str(), "attack %d %d %d", &pile, &enemy, &target) != 3) continue;
        int advantage = pile_size(turn, turn.seat, pile) - pile_size(turn, enemy, target);
        if (move.find('+') != std::string::npos) advantage++;
        if (best.empty() || advantage > best_advantage) {
            best = move;
            best_advantage = advantage;
        }
    }
    return best;
}

// Durak: play the weakest card that we may. The hand is listed weakest first.
std::string weakest_card(const Turn &turn) {
    for (const std::string card : turn.view["hand"]) {
        for (const std::string &move : turn.legal) { // such as "beat 9S"
            if (move.find(card) != std::string::npos) return move;
        }
    }
    return "";
}

// Return one of turn.legal. What you print to std::cerr goes to your log.
std::string choose(Turn &turn) {
    std::string move;
    if (turn.game == "battle") move = best_attack(turn);
    if (turn.game == "durak") move = weakest_card(turn);
    return move.empty() ? turn.legal[turn.random() % turn.legal.size()] : move;
}

int main() {
    run(choose);
}
