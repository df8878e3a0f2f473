// A Referee bot that plays any game at random. Start from choose().
package main

import (
	"encoding/json"
	"math/rand"
	"os"
)

type Message struct {
	Type  string
	Seed  int64
	View  map[string]any // the position; the game's page lists its keys
	Legal []string
}

func choose(turn Message, random *rand.Rand) string {
	return turn.Legal[random.Intn(len(turn.Legal))]
}

func main() {
	messages, replies := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	var random *rand.Rand
	for {
		var message Message
		if messages.Decode(&message) != nil {
			return
		}
		switch message.Type {
		case "hello":
			replies.Encode(map[string]bool{"ready": true})
		case "start":
			random = rand.New(rand.NewSource(message.Seed))
		case "turn":
			replies.Encode(map[string]string{"move": choose(message, random)})
		}
	}
}
