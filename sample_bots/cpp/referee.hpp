// Talks to the referee, one JSON message a line. You need not change this file.
#pragma once

#include <iostream>
#include <nlohmann/json.hpp>
#include <random>
#include <string>
#include <vector>

using nlohmann::json;

struct Clock {
    double move_ms;    // this move's allowance
    double reserve_ms; // what is left of the game's reserve, which pays for time over that
};

// One decision.
struct Turn {
    std::string game;               // such as "battle"
    json options;                   // the game's options
    json parameters;                // from the command line: parameters.value("depth", 3)
    int seat;                       // yours, from 0
    int players;
    json teams;                     // lists of the seats that win or lose together
    json view;                      // the position as you see it; the game's rules list its keys
    json events;                    // what was announced since your last turn
    std::vector<std::string> legal; // the moves to choose from
    Clock clock;
    std::mt19937 random;            // seeded for each game, so a match can be repeated
    std::string note;               // set it to see a short text beside this move in the replay
};

// Plays until the match is over.
template <typename Chooser> void run(Chooser choose) {
    Turn turn{};
    // std::endl flushes. Without that the referee never sees a reply.
    for (std::string line; std::getline(std::cin, line);) {
        json message = json::parse(line);
        const std::string type = message["type"];
        if (type == "hello") {
            turn.game = message["game"];
            turn.options = message["options"];
            turn.parameters = message.value("parameters", json::object());
            std::cout << R"({"ready": true})" << std::endl;
        } else if (type == "start") {
            turn.seat = message["seat"];
            turn.players = message["players"];
            turn.teams = message["teams"];
            if (turn.teams.is_null()) { // each seat plays alone
                for (int seat = 0; seat < turn.players; seat++) turn.teams[seat][0] = seat;
            }
            turn.random.seed(message["seed"].get<unsigned>());
        } else if (type == "turn") {
            turn.view = std::move(message["view"]);
            turn.events = std::move(message["events"]);
            turn.legal = message["legal"].get<std::vector<std::string>>();
            turn.clock = {message["clock"]["move_ms"], message["clock"]["reserve_ms"]};
            turn.note.clear();
            json reply;
            reply["move"] = choose(turn);
            if (!turn.note.empty()) reply["note"] = turn.note;
            std::cout << reply << std::endl;
        }
    }
}
