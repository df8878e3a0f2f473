/* Talks to the referee. You need not change this file or referee.c. */
#ifndef REFEREE_H
#define REFEREE_H

#include <cjson/cJSON.h>

typedef struct {
    double move_ms;    /* this move's allowance */
    double reserve_ms; /* what is left of the game's reserve, which pays for time over that */
} Clock;

/* One decision. It is freed after your move, so copy whatever you want to keep. */
typedef struct {
    const char *game;     /* such as "battle" */
    const cJSON *options; /* the game's options */
    const cJSON *parameters; /* those from the command line, or NULL */
    int seat;             /* yours, from 0 */
    int players;
    const cJSON *teams;   /* lists of the seats that win or lose together */
    const cJSON *view;    /* the position as you see it; the game's rules list its keys */
    const cJSON *events;  /* what was announced since your last turn */
    const char **legal;   /* the moves to choose from */
    int legal_count;
    Clock clock;
    const char *note;     /* set it to see a short text beside this move in the replay */
} Turn;

/* The value under a key of a JSON object, or NULL. */
const cJSON *get(const cJSON *object, const char *key);

/* Plays until the match is over. rand() is seeded for each game, so a match can be repeated. */
void run(const char *(*choose)(Turn *turn));

#endif
