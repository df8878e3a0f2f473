// A Referee bot that plays any game at random. Start from choose().
// Each message is one line of JSON. This finds what it needs in it by searching.
#include <iostream>
#include <random>
#include <string>
#include <vector>

static std::mt19937 generator;

// The text after a key and its colon.
static std::string after(const std::string &text, const std::string &key) {
    return text.substr(text.find_first_not_of(": ", text.find('"' + key + '"') + key.size() + 2));
}

// The strings in the list that `text` starts with.
static std::vector<std::string> strings(const std::string &text) {
    std::vector<std::string> found;
    for (size_t at = 0; text[at = text.find_first_of("\"]", at)] == '"';) {
        size_t end = text.find('"', at + 1);
        found.push_back(text.substr(at + 1, end - at - 1));
        at = end + 1;
    }
    return found;
}

// `view` starts with the position, as JSON.
static std::string choose([[maybe_unused]] const std::string &view,
                          const std::vector<std::string> &legal) {
    return legal[generator() % legal.size()];
}

int main() {
    // std::endl flushes. Without that the referee never sees the reply.
    for (std::string line; std::getline(std::cin, line);) {
        std::string type = after(line, "type");
        if (type.starts_with("\"turn\"")) {
            std::string move = choose(after(line, "view"), strings(after(line, "legal")));
            std::cout << "{\"move\": \"" << move << "\"}" << std::endl;
        } else if (type.starts_with("\"start\"")) {
            generator.seed(std::stoul(after(line, "seed")));
        } else if (type.starts_with("\"hello\"")) {
            std::cout << "{\"ready\": true}" << std::endl;
        }
    }
}
