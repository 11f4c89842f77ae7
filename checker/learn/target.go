package learn

import (
	"time"

	"github.com/dealverify/dealverify/protocol"
)

// subject is the target as learning sees it. It is never told the dialect, which an engine of ours would
// follow, and it seems to have declared the profile that has been proposed for it.
type subject struct {
	protocol.Target
	profile *protocol.Profile
}

func withoutDialect(world protocol.Init) protocol.Init {
	world.Dialect = nil
	return world
}

func (s subject) Init(world protocol.Init) (protocol.Profile, error) {
	_, err := s.Target.Init(withoutDialect(world))
	return *s.profile, err
}

func (s subject) Play(world protocol.Init, messages []protocol.Message) (protocol.Profile, []protocol.Reply, error) {
	_, replies, err := protocol.Play(s.Target, withoutDialect(world), messages)
	return *s.profile, replies, err
}

func (s subject) Isolated(timeout time.Duration) protocol.Target {
	if isolator, isolates := s.Target.(protocol.Isolator); isolates {
		s.Target = isolator.Isolated(timeout)
	}
	return s
}
