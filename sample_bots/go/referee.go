// Talks to the referee, one JSON message a line. You need not change this file.

package main

import (
	"encoding/json"
	"io"
	"math/rand"
	"os"
)

// Turn is one decision.
type Turn struct {
	Game    string // such as "battle"
	Options map[string]any
	Seat    int // yours, from 0
	Players int
	Teams   [][]int          // the seats that win or lose together
	View    map[string]any   // the position as you see it; the game's rules list its keys
	Events  []map[string]any // what was announced since your last turn
	Legal   []string         // the moves to choose from
	Clock   Clock
	Random  *rand.Rand // seeded for each game, so a match can be repeated
	Note    string     // set it to see a short text beside this move in the replay

	Parameters map[string]any // those from the command line, if any
}

type Clock struct {
	MoveMs    float64 `json:"move_ms"`    // this move's allowance
	ReserveMs float64 `json:"reserve_ms"` // what is left of the game's reserve, for time over that
}

// ReadView fills a struct of your own from the view. Its fields are named after the view's keys.
func (turn *Turn) ReadView(into any) {
	text, err := json.Marshal(turn.View)
	must(err)
	must(json.Unmarshal(text, into))
}

// Run plays until the match is over.
func Run(choose func(turn *Turn) string) {
	messages, replies := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	var hello, start Turn
	for {
		var message struct {
			Type string
			Seed int64
			Turn
		}
		err := messages.Decode(&message)
		if err == io.EOF {
			return
		}
		must(err)
		switch message.Type {
		case "hello":
			hello = message.Turn
			must(replies.Encode(map[string]bool{"ready": true}))
		case "start":
			start = message.Turn
			start.Game, start.Options = hello.Game, hello.Options
			start.Parameters = hello.Parameters
			start.Random = rand.New(rand.NewSource(message.Seed))
			if start.Teams == nil { // each seat plays alone
				for seat := 0; seat < start.Players; seat++ {
					start.Teams = append(start.Teams, []int{seat})
				}
			}
		case "turn":
			turn := start
			turn.View, turn.Events = message.View, message.Events
			turn.Legal, turn.Clock = message.Legal, message.Clock
			reply := map[string]string{"move": choose(&turn)}
			if turn.Note != "" {
				reply["note"] = turn.Note
			}
			must(replies.Encode(reply))
		}
	}
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}
