/* Reads one JSON message a line, and writes one reply a line. */
#include "referee.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const cJSON *get(const cJSON *object, const char *key) {
    return cJSON_GetObjectItemCaseSensitive(object, key);
}

/* The next message, or NULL when there are no more. */
static cJSON *read_message(void) {
    static char *line;
    static size_t room;
    size_t length = 0;
    for (int letter; (letter = getchar()) != EOF && letter != '\n';) {
        if (length == room) line = realloc(line, room = 2 * room + 4096);
        line[length++] = (char)letter;
    }
    return cJSON_ParseWithLength(line, length);
}

static void reply_with(const char *move, const char *note) {
    cJSON *reply = cJSON_CreateObject();
    cJSON_AddStringToObject(reply, "move", move);
    if (note) cJSON_AddStringToObject(reply, "note", note);
    char *text = cJSON_PrintUnformatted(reply);
    puts(text);
    cJSON_free(text);
    cJSON_Delete(reply);
}

static void take_turn(const cJSON *hello, const cJSON *start, const cJSON *message,
                      const char *(*choose)(Turn *turn)) {
    const cJSON *clock = get(message, "clock"), *move;
    Turn turn = {
        .game = get(hello, "game")->valuestring,
        .options = get(hello, "options"),
        .parameters = get(hello, "parameters"),
        .seat = get(start, "seat")->valueint,
        .players = get(start, "players")->valueint,
        .teams = get(start, "teams"),
        .view = get(message, "view"),
        .events = get(message, "events"),
        .legal = malloc(cJSON_GetArraySize(get(message, "legal")) * sizeof(char *)),
        .clock = {get(clock, "move_ms")->valuedouble, get(clock, "reserve_ms")->valuedouble},
    };
    cJSON_ArrayForEach(move, get(message, "legal")) {
        turn.legal[turn.legal_count++] = move->valuestring;
    }
    const char *chosen = choose(&turn);
    reply_with(chosen, turn.note);
    free(turn.legal);
}

static void start_game(cJSON *start) {
    srand((unsigned)get(start, "seed")->valueint);
    if (get(start, "teams")) return;
    cJSON *teams = cJSON_AddArrayToObject(start, "teams"); /* each seat plays alone */
    for (int seat = 0; seat < get(start, "players")->valueint; seat++) {
        cJSON_AddItemToArray(teams, cJSON_CreateIntArray(&seat, 1));
    }
}

void run(const char *(*choose)(Turn *turn)) {
    cJSON *hello = NULL, *start = NULL, *message;
    while ((message = read_message())) {
        const char *type = get(message, "type")->valuestring;
        if (strcmp(type, "hello") == 0) {
            hello = message;
            puts("{\"ready\": true}");
        } else if (strcmp(type, "start") == 0) {
            cJSON_Delete(start);
            start = message;
            start_game(start);
        } else {
            if (strcmp(type, "turn") == 0) take_turn(hello, start, message, choose);
            cJSON_Delete(message);
        }
        fflush(stdout); /* or the referee never sees the reply */
    }
    cJSON_Delete(hello);
    cJSON_Delete(start);
}
