/* A Referee bot that plays any game at random. Start from choose().
 * Each message is one line of JSON. This finds what it needs in it by searching. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MOST_MOVES 4096

/* The text after a key and its colon, or NULL. */
static char *after(char *text, const char *key) {
    char *found = strstr(text, key);
    return found ? found + strlen(key) + strspn(found + strlen(key), ": ") : NULL;
}

/* `view` points at the position, as JSON. */
static const char *choose(const char *view, char **legal, int count) {
    (void)view;
    return legal[rand() % count];
}

int main(void) {
    char *line = NULL, *legal[MOST_MOVES];
    size_t size = 0;
    while (getline(&line, &size, stdin) > 0) {
        const char *type = after(line, "\"type\"");
        if (!strncmp(type, "\"turn\"", 6)) {
            const char *view = after(line, "\"view\"");
            char *next = after(line, "\"legal\"") + 1;
            int count = 0;
            while (count < MOST_MOVES && *(next += strspn(next, ", ")) == '"') {
                legal[count++] = ++next;
                next = strchr(next, '"');
                *next++ = '\0';
            }
            printf("{\"move\": \"%s\"}\n", choose(view, legal, count));
        } else if (!strncmp(type, "\"start\"", 7)) {
            srand((unsigned)atol(after(line, "\"seed\"")));
        } else if (!strncmp(type, "\"hello\"", 7)) {
            puts("{\"ready\": true}");
        }
        fflush(stdout); /* or the referee never sees the reply */
    }
    return 0;
}
