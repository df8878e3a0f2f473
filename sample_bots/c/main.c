/* A Referee bot. Start from choose(), at the end. referee.h says what a Turn holds. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "referee.h"

static int pile_size(const Turn *turn, int seat, int number) {
    const cJSON *army = cJSON_GetArrayItem(get(turn->view, "seats"), seat), *pile;
    cJSON_ArrayForEach(pile, get(army, "front")) {
        if (get(pile, "pile")->valueint == number) return cJSON_GetArraySize(get(pile, "cards"));
    }
    return 0;
}

/* Battle: attack where we have the most cards to spare, and add two together if we may. */
static const char *best_attack(const Turn *turn) {
    const char *best = NULL;
    int best_advantage = 0;
    for (int i = 0; i < turn->legal_count; i++) {
        const char *move = turn->legal[i]; /* such as "attack 0 1 3 7+5" */
        int pile, enemy, target;
        if (sscanf(move, "attack %d %d %d", &pile, &enemy, &target) != 3) continue;
        int advantage = pile_size(turn, turn->seat, pile) - pile_size(turn, enemy, target);
        if (strchr(move, '+')) advantage++;
        if (!best || advantage > best_advantage) {
            best = move;
            best_advantage = advantage;
        }
    }
    return best;
}

/* Durak: play the weakest card that we may. The hand is listed weakest first. */
static const char *weakest_card(const Turn *turn) {
    const cJSON *card;
    cJSON_ArrayForEach(card, get(turn->view, "hand")) {
        for (int i = 0; i < turn->legal_count; i++) {
            const char *move = turn->legal[i]; /* such as "beat 9S" */
            if (strstr(move, card->valuestring)) return move;
        }
    }
    return NULL;
}

/* Return one of turn->legal. What you print to stderr goes to your log. */
static const char *choose(Turn *turn) {
    const char *move = NULL;
    if (strcmp(turn->game, "battle") == 0) move = best_attack(turn);
    if (strcmp(turn->game, "durak") == 0) move = weakest_card(turn);
    return move ? move : turn->legal[rand() % turn->legal_count];
}

int main(void) {
    run(choose);
    return 0;
}
