package learn

import (
	"slices"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

// corpus holds transcripts with the target's replies. Any dialect can be scored on it without the target.
type corpus struct {
	profile     protocol.Profile
	transcripts []traces.Transcript // the newest last
}

// add keeps the steps that were answered. It leaves out their JSON, which is most of their memory.
func (c *corpus) add(t traces.Transcript) {
	if i := slices.IndexFunc(t.Steps, func(s traces.Step) bool { return s.Reply == nil }); i >= 0 {
		t.Steps = t.Steps[:i]
	}
	t.Steps = slices.Clone(t.Steps)
	for i, step := range t.Steps {
		reply := *step.Reply
		reply.Wire = nil
		t.Steps[i].Reply = &reply
	}
	c.transcripts = append(c.transcripts, t)
}

// under returns a transcript as if it had been made under a dialect.
func under(d *protocol.Dialect, t traces.Transcript) traces.Transcript {
	t.Init.Version, t.Init.Dialect = d.Base, d
	return t
}

// score says how well a dialect explains replies. Each transcript counts until the two worlds may differ.
type score struct {
	agreed int // replies
	// closeness grades the other replies. It leads the way where one reply shows two differences.
	closeness int
}

const mostDifferences = 7 // in one reply: ok, and each field

func (s score) total() int   { return s.agreed*(mostDifferences+1) + s.closeness }
func (s score) replies() int { return s.agreed }

// mismatch is a reply that a dialect does not explain.
type mismatch struct {
	step      traces.Step
	want      *model.Outcome
	differing []protocol.ReplyField
	before    *model.Deal  // the deal that the message names, as it was; nil if there is none
	world     *model.World // just after the message, and only during the call that passes it
}

// replay scores one transcript, and passes each mismatch to found, unless that is nil.
func (c *corpus) replay(d *protocol.Dialect, t traces.Transcript, found func(mismatch)) (s score) {
	world := model.New(under(d, t).Init)
	for _, step := range t.Steps {
		before := world.Deal(step.Message.OfferID())
		want := world.Apply(step.Message)
		if c.agrees(want, step.Reply) {
			s.agreed++
			continue
		}
		differing := c.differingFields(want.Nearest(step.Reply, c.profile), step.Reply)
		s.closeness += mostDifferences - len(differing)
		if found != nil {
			found(mismatch{step, want, differing, before, world})
		}
		if slices.ContainsFunc(differing, showsAnotherWorld) {
			break
		}
	}
	return s
}

// fieldOK stands for ok among the fields of a reply.
const fieldOK protocol.ReplyField = "ok"

func (c *corpus) differingFields(want, got *protocol.Reply) (differing []protocol.ReplyField) {
	if want.OK != got.OK {
		differing = append(differing, fieldOK)
	}
	rest := *got
	rest.OK = want.OK
	for _, field := range everyField {
		if c.profile.Compares(field) && !checker.Agree(want, &rest, protocol.Profile{Reports: []protocol.ReplyField{field}}) {
			differing = append(differing, field)
		}
	}
	return differing
}

var everyField = protocol.Profile{Reports: []protocol.ReplyField{}}.Unreported()

func showsAnotherWorld(field protocol.ReplyField) bool {
	return field != protocol.FieldErrorKind && field != protocol.FieldErrorCode && field != protocol.FieldTo
}

func (c *corpus) explains(d *protocol.Dialect, t traces.Transcript) bool {
	world := model.New(under(d, t).Init)
	return !slices.ContainsFunc(t.Steps, func(s traces.Step) bool { return !c.agrees(world.Apply(s.Message), s.Reply) })
}

func (c *corpus) agrees(want *model.Outcome, got *protocol.Reply) bool {
	return checker.Agree(want.Nearest(got, c.profile), got, c.profile)
}

// agreements calls visit with each reply that a dialect explains, until a transcript's first that it doesn't.
func (c *corpus) agreements(d *protocol.Dialect, visit func(t traces.Transcript, step int, want *model.Outcome)) {
	for _, t := range c.transcripts {
		world := model.New(under(d, t).Init)
		for i, step := range t.Steps {
			want := world.Apply(step.Message)
			if !c.agrees(want, step.Reply) {
				break
			}
			visit(t, i, want)
		}
	}
}

// omit narrows the profile, and cuts each transcript short where it first uses one of the features.
func (c *corpus) omit(d *protocol.Dialect, features ...protocol.Feature) {
	c.profile.Omits = slices.Concat(c.profile.Omits, features)
	for i, t := range c.transcripts {
		c.transcripts[i].Steps = t.Steps[:firstUse(under(d, t), features...)]
	}
}

// firstUse returns the index of the first step that uses one of the features, or else the number of steps.
func firstUse(t traces.Transcript, features ...protocol.Feature) int {
	if slices.Contains(features, protocol.FeatureFunds) && len(t.Init.Funds) > 0 {
		return 0
	}
	world := model.New(t.Init)
	for i, step := range t.Steps {
		if uses(step.Message, world.Apply(step.Message), features...) {
			return i
		}
	}
	return len(t.Steps)
}

func uses(m protocol.Message, want *model.Outcome, features ...protocol.Feature) bool {
	return want.Omitted(m, protocol.Profile{Omits: features}) != ""
}

// differOnlyAtEnd reports whether another dialect explains a transcript up to its last message, and answers that otherwise than d.
func (c *corpus) differOnlyAtEnd(d, other *protocol.Dialect, t traces.Transcript) bool {
	before := t
	before.Steps = t.Steps[:len(t.Steps)-1]
	return c.explains(other, before) && !checker.Agree(lastReply(d, t), lastReply(other, t), c.profile)
}

func lastReply(d *protocol.Dialect, t traces.Transcript) (reply *protocol.Reply) {
	world := model.New(under(d, t).Init)
	for _, step := range t.Steps {
		reply = &world.Apply(step.Message).Reply
	}
	return reply
}
