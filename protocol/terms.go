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

// appendTo writes the terms into m, leaving out the roles that are at their defaults.
func (t Terms) appendTo(m Message) Message {
	m = append(make(Message, 0, len(m)+8), m...)
	m.add("protocol_version", String(string(t.Version)))
	m.add("channel", String(HonestyChannel))
	for _, role := range [...][3]string{{"agent", t.Agent, RoleAgent}, {"checker", t.Checker, RoleChecker}, {"escrow", t.Escrow, RoleEscrow}} {
		if role[1] != role[2] {
			m.add(role[0], optional(role[1], String))
		}
	}
	m.add("obligation", Object{{"checklist", listOf(t.Checklist, Item.value)}}.Value())
	consideration := Object{{"cash_sim", Int(t.Cash)}}
	if len(t.Stages) > 0 {
		consideration = append(consideration, Field{"mode", String("graduated")}, Field{"stages", listOf(t.Stages, Stage.value)})
	}
	m.add("consideration", consideration.Value())
	m.add("expires_steps", Int(t.Expires))
	m.add("deadline_steps", Int(t.Deadline))
	if len(t.Pool) > 0 {
		pool := Object{{"parties", Strings(t.Pool...)}}
		pool.add("quorum", optional(int64(t.Quorum), Int))
		m.add("pool", pool.Value())
	}
	return m
}

func (item Item) value() Value {
	o := append(make(Object, 0, 4), Field{"id", String(item.ID)}, Field{"predicate", String(item.Predicate)})
	o.add("name", optional(item.Name, String))
	o.add("text", optional(item.Text, String))
	o.add("sha256", optional(item.SHA256, String))
	return o.Value()
}

func (s Stage) value() Value {
	return Object{{"cash_sim", Int(s.Cash)}, {"items", Strings(s.Items...)}}.Value()
}
