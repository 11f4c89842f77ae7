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
	own, err := s.Target.Init(withoutDialect(world))
	return s.declared(own), err
}

func (s subject) Play(world protocol.Init, messages []protocol.Message) (protocol.Profile, []protocol.Reply, error) {
	own, replies, err := protocol.Play(s.Target, withoutDialect(world), messages)
	return s.declared(own), replies, err
}

// declared is the proposed profile. What a shared target must not be sent is not for learning to decide.
func (s subject) declared(own protocol.Profile) protocol.Profile {
	if own.Shared {
		return s.profile.Common(own)
	}
	return *s.profile
}

func (s subject) Isolated(timeout time.Duration) protocol.Target {
	if isolator, isolates := s.Target.(protocol.Isolator); isolates {
		s.Target = isolator.Isolated(timeout)
	}
	return s
}
