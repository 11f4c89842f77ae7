package protocol

import (
	"errors"
	"fmt"
	"slices"
)

// TypeInit is the type of the adapter's message that resets a target.
const TypeInit = "Init"

// ErrUnsupportedVersion says that a target lacks the version that Init asked for.
var ErrUnsupportedVersion = errors.New("unsupported protocol version")

// Init describes an empty world. Parties that Funds doesn't list have no limit.
type Init struct {
	Version Version
	Funds   map[string]int64
	// Dialect is nil if the rules are the version's own. Otherwise its base is Version: see [Dialect.Init].
	Dialect *Dialect
}

// Rules returns the world's dialect, or else the version's preset. It is shared, so treat it as read-only.
func (i Init) Rules() *Dialect {
	if i.Dialect != nil {
		return i.Dialect
	}
	return sharedPreset(i.Version)
}

// maxFunds is the largest whole number that every JSON reader holds exactly.
const maxFunds = 1 << 53

// Object returns the Init message.
func (i Init) Object() Object {
	o := Object{{"type", String(TypeInit)}, {"protocol_version", String(string(i.Version))}, {"funds", mapOf(i.Funds, Int)}}
	if i.Dialect != nil {
		o.add("dialect", i.Dialect.Object().Value())
	}
	return o
}

// ReadInit reads an Init message, whose version defaults to the fallback.
// An unknown version gives an error that wraps [ErrUnsupportedVersion].
func ReadInit(o Object, fallback Version) (Init, error) {
	version := o.Get("protocol_version")
	world := Init{Version: Version(version.TextOr(string(fallback)))}
	if !slices.Contains(Versions(), world.Version) {
		return Init{}, fmt.Errorf("%w %s: use %s or %s", ErrUnsupportedVersion, version, V02, V03)
	}
	if dialect := o.Get("dialect"); !dialect.Absent() {
		rules, err := readInitDialect(dialect, world.Version)
		if err != nil {
			return Init{}, fmt.Errorf("dialect: %w", err)
		}
		world = rules.Init()
	}
	funds, ok := o.Get("funds").AsObject()
	if !ok && !o.Get("funds").Absent() {
		return Init{}, fmt.Errorf("funds is %s, not an object", o.Get("funds"))
	}
	world.Funds = make(map[string]int64, len(funds))
	for _, party := range funds {
		if party.Value.Absent() {
			continue
		}
		n := party.Value.IntOr(-1)
		if n < 0 || n > maxFunds {
			return Init{}, fmt.Errorf("the funds of %q are %s, not a whole number from 0 to 2^53", party.Key, party.Value)
		}
		world.Funds[party.Key] = n
	}
	return world, nil
}

func readInitDialect(v Value, version Version) (*Dialect, error) {
	o, isObject := v.AsObject()
	if !isObject {
		return nil, fmt.Errorf("%s is not an object", v)
	}
	d, err := ReadDialect(o, version)
	if err == nil && d.Base != version {
		return nil, fmt.Errorf("its base is %s, and the protocol_version is %s", d.Base, version)
	}
	return d, err
}
