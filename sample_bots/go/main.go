// A Referee bot. Start from choose(), at the end. referee.go says what a Turn holds.
package main

import (
	"fmt"
	"strings"
)

// BattleView is the part of Battle's view that this bot reads.
type BattleView struct {
	Seats []struct {
		Front []struct {
			Pile  int
			Cards []int // 0 for a card that we can't see
		}
	}
}

func pileSize(view BattleView, seat, number int) int {
	for _, pile := range view.Seats[seat].Front {
		if pile.Pile == number {
			return len(pile.Cards)
		}
	}
	return 0
}

// Battle: attack where we have the most cards to spare, and add two together if we may.
func bestAttack(turn *Turn) string {
	var view BattleView
	turn.ReadView(&view)
	best, bestAdvantage := "", 0
	for _, move := range turn.Legal { // such as "attack 0 1 3 7+5"
		var pile, enemy, target int
		if _, err := fmt.Sscanf(move, "attack %d %d %d", &pile, &enemy, &target); err != nil {
			continue
		}
		advantage := pileSize(view, turn.Seat, pile) - pileSize(view, enemy, target)
		if strings.Contains(move, "+") {
			advantage++
		}
		if best == "" || advantage > bestAdvantage {
			best, bestAdvantage = move, advantage
		}
	}
	return best
}

// Durak: play the weakest card that we may. The hand is listed weakest first.
func weakestCard(turn *Turn) string {
	var view struct{ Hand []string }
	turn.ReadView(&view)
	for _, card := range view.Hand {
		for _, move := range turn.Legal { // such as "beat 9S"
			if strings.HasSuffix(move, card) {
				return move
			}
		}
	}
	return ""
}

// Return one of turn.Legal. What you print to os.Stderr goes to your log.
func choose(turn *Turn) string {
	move := ""
	switch turn.Game {
	case "battle":
		move = bestAttack(turn)
	case "durak":
		move = weakestCard(turn)
	}
	if move == "" {
		move = turn.Legal[turn.Random.Intn(len(turn.Legal))]
	}
	return move
}

func main() {
	Run(choose)
}
