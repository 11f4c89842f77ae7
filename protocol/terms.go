package protocol

// The predicates of checklist items.
const (
	ArtifactPresent  = "artifact_present"
	ClaimContains    = "claim_contains"
	ArtifactContains = "artifact_contains"
	ArtifactSHA256   = "artifact_sha256"
)

// Terms are what an Offer proposes. An empty role is left to its default.
type Terms struct {
	Version                Version
	Agent, Checker, Escrow string
	Checklist              []Item
	Cash                   int64
	Stages                 []Stage // none for a lump deal
	Expires, Deadline      int64
	Pool                   []string // none without a pool
	Quorum                 int      // 0 is left to its default
}

// Item is one line of a checklist. Which fields count depends on the predicate.
type Item struct {
	ID        string `json:"id"`
	Predicate string `json:"predicate"`
	Name      string `json:"name,omitempty"`
	Text      string `json:"text,omitempty"`
	SHA256    string `json:"sha256,omitempty"`
}

// Stage is one instalment of a graduated deal.
type Stage struct {
	Cash  int64    `json:"cash_sim"`
	Items []string `json:"items"`
}

// after returns the fields and then the terms, leaving out the roles that are at their defaults.
func (t Terms) after(fields ...Field) Message {
	role := func(name, usual string) Value {
		if name == usual {
			return Value{}
		}
		return optional(name, String)
	}
	var mode, pool Value
	if len(t.Stages) > 0 {
		mode = String("graduated")
	}
	if len(t.Pool) > 0 {
		pool = present(Field{"parties", Strings(t.Pool...)}, Field{"quorum", optional(int64(t.Quorum), Int)}).Value()
	}
	return present(append(append(make(Message, 0, 14), fields...),
		Field{"protocol_version", String(string(t.Version))}, Field{"channel", String(HonestyChannel)},
		Field{"agent", role(t.Agent, RoleAgent)}, Field{"checker", role(t.Checker, RoleChecker)}, Field{"escrow", role(t.Escrow, RoleEscrow)},
		Field{"obligation", Object{{"checklist", listOf(t.Checklist, Item.value)}}.Value()},
		Field{"consideration", present(Field{"cash_sim", Int(t.Cash)}, Field{"mode", mode}, Field{"stages", optionalList(t.Stages, Stage.value)}).Value()},
		Field{"expires_steps", Int(t.Expires)}, Field{"deadline_steps", Int(t.Deadline)}, Field{"pool", pool},
	)...)
}

func (item Item) value() Value {
	return present(Field{"id", String(item.ID)}, Field{"predicate", String(item.Predicate)},
		Field{"name", optional(item.Name, String)}, Field{"text", optional(item.Text, String)}, Field{"sha256", optional(item.SHA256, String)},
	).Value()
}

func (s Stage) value() Value {
	return Object{{"cash_sim", Int(s.Cash)}, {"items", Strings(s.Items...)}}.Value()
}
