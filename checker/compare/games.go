package compare

import (
	"context"

	"github.com/dealverify/dealverify/checker/incentives"
	"github.com/dealverify/dealverify/protocol"
)

// Game is one game, as each of the two dialects answers it.
type Game struct {
	incentives.Game
	From, To Answer
}

// Answer is a game that has been solved, or else why the dialect can't play it.
type Answer struct {
	*incentives.Report
	Err error
}

func (c *comparison) playGames() error {
	if c.Game == nil {
		return nil
	}
	games := []incentives.Game{*c.Game}
	graduated := *c.Game
	graduated.Graduated = true
	if !c.Game.Graduated && graduated.Validate() == nil && (c.From.Graduated || c.To.Graduated) {
		games = append(games, graduated)
	}
	for _, game := range games {
		play := func(d *protocol.Dialect) (a Answer) {
			a.Report, a.Err = incentives.Solve(c.ctx, d, game)
			return a
		}
		played := Game{game, play(c.From), play(c.To)}
		if err := context.Cause(c.ctx); err != nil {
			return err
		}
		c.report.Games = append(c.report.Games, played)
	}
	return nil
}
