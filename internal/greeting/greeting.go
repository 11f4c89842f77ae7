// Package greeting finds out which versions of the protocol a target has, and what it omits in each.
package greeting

import (
	"errors"

	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

// Answer is what a target said to the Init of a version that it has.
type Answer struct {
	protocol.Init // without funds
	Profile       protocol.Profile
}

// Exchange sends an Init for each version that is asked for, and the target must have them all.
// If none is, it tries every version, and the target must have one. A dialect, unless it is nil,
// stands in for the versions. A nil target has everything.
func Exchange(target protocol.Target, asked []protocol.Version, dialect *protocol.Dialect) (has []Answer, lacks []protocol.Version, err error) {
	if dialect != nil {
		asked = []protocol.Version{dialect.Base}
	}
	versions := asked
	if len(asked) == 0 {
		versions = protocol.Versions()
	}
	for _, version := range versions {
		world := protocol.Init{Version: version}
		if dialect != nil {
			world = dialect.Init()
		}
		var profile protocol.Profile
		if target != nil {
			profile, err = target.Init(world)
		}
		if err == nil {
			err = model.ValidateProfile(profile)
		}
		switch {
		case err == nil:
			has = append(has, Answer{world, profile})
		case errors.Is(err, protocol.ErrUnsupportedVersion) && len(asked) == 0 && len(lacks) < len(versions)-1:
			lacks = append(lacks, version)
		default:
			return nil, lacks, err
		}
	}
	return has, lacks, nil
}
