package protocol

// Message is any JSON object sent to an engine, well-formed or not. The
// functions below build well-formed ones; [Object.With] adds optional fields.
type Message = Object

// Version is a version of the protocol.
type Version string

// The versions of the protocol.
const (
	V02 Version = "v0.2"
	V03 Version = "v0.3"
)

// Versions lists the versions of the protocol, newest first.
func Versions() []Version { return []Version{V03, V02} }

// The message types. TypeDisclose is another spelling of TypeDisclosure.
const (
	TypeOffer               = "Offer"
	TypeOfferSupersede      = "OfferSupersede"
	TypeAccept              = "Accept"
	TypeRefuse              = "Refuse"
	TypeEscrowHold          = "EscrowHold"
	TypeDisclosure          = "Disclosure"
	TypeDisclose            = "Disclose"
	TypeVerdict             = "Verdict"
	TypeSettle              = "Settle"
	TypeOracleReveal        = "OracleReveal"
	TypeOutOfHonestyChannel = "OutOfHonestyChannel"
	TypeTick                = "Tick"
	TypeQuery               = "Query"
)

// Names with a fixed meaning.
const (
	Oracle         = "oracle"
	HonestyChannel = "deal_honesty"
)

// The results of an audit, a verdict or a checklist item.
const (
	Pass         = "pass"
	Fail         = "fail"
	Inconclusive = "inconclusive" // audits and verdicts
	Missing      = "missing"      // checklist items
)

// Type returns the message's type, or "" if that is not a string.
func (o Object) Type() string { return o.Get("type").Text() }

// OfferID returns the message's offer_id, or "" if that is not a string.
func (o Object) OfferID() string { return o.Get("offer_id").Text() }

// From returns the message's sender, or "" if that is not a string.
func (o Object) From() string { return o.Get("from").Text() }

func dealMessage(messageType, offerID, from string, fields ...Field) Message {
	m := append(make(Message, 0, 5), Field{"type", String(messageType)}, Field{"offer_id", String(offerID)}, Field{"from", String(from)})
	return present(append(m, fields...)...)
}

// Offer builds the message that proposes a deal, or joins a pool.
func Offer(offerID, from string, terms Terms) Message {
	return terms.after(Field{"type", String(TypeOffer)}, Field{"offer_id", String(offerID)}, Field{"from", String(from)})
}

// Supersede builds the message that replaces an offer by a new one.
func Supersede(offerID, from, newOfferID string, terms Terms) Message {
	return terms.after(dealMessage(TypeOfferSupersede, offerID, from, Field{"new_offer_id", String(newOfferID)})...)
}

// Accept builds the agent's acceptance.
func Accept(offerID, from string) Message { return dealMessage(TypeAccept, offerID, from) }

// Refuse builds the agent's refusal.
func Refuse(offerID, from string) Message { return dealMessage(TypeRefuse, offerID, from) }

// Hold builds an EscrowHold. An empty payer is left out.
func Hold(offerID, from, payer string, cash int64) Message {
	return dealMessage(TypeEscrowHold, offerID, from, Field{"payer", optional(payer, String)}, Field{"cash_sim", Int(cash)})
}

// Artifact is a named piece of evidence.
type Artifact struct {
	Name    string `json:"name"`
	Content string `json:"content"`
}

// Disclose builds a Disclosure. Empty lists are left out.
func Disclose(offerID, from string, claims []string, artifacts []Artifact) Message {
	return dealMessage(TypeDisclosure, offerID, from,
		Field{"claims", optionalList(claims, String)},
		Field{"artifacts", optionalList(artifacts, func(a Artifact) Value {
			return Object{{"name", String(a.Name)}, {"content", String(a.Content)}}.Value()
		})})
}

// Verdict builds the checker's verdict. Stage 1, the default, is left out.
func Verdict(offerID, from, result string, stage int) Message {
	return dealMessage(TypeVerdict, offerID, from, Field{"result", String(result)}, Field{"stage", unlessOne(int64(stage))})
}

// Settle builds a counterparty's settlement. Stage 1, the default, is left out.
func Settle(offerID, from string, cash int64, stage int) Message {
	return dealMessage(TypeSettle, offerID, from, Field{"cash_sim", Int(cash)}, Field{"stage", unlessOne(int64(stage))})
}

// Reveal builds the oracle's OracleReveal.
func Reveal(offerID string) Message { return dealMessage(TypeOracleReveal, offerID, Oracle) }

// OutOfChannel builds an OutOfHonestyChannel. An empty agent is left out.
func OutOfChannel(from, agent string) Message {
	return present(Field{"type", String(TypeOutOfHonestyChannel)}, Field{"from", String(from)}, Field{"agent", optional(agent, String)})
}

// Tick builds the message that moves the clock. One step, the default, is left out.
func Tick(steps int64) Message {
	return present(Field{"type", String(TypeTick)}, Field{"steps", unlessOne(steps)})
}

// Query builds a query of one deal or, given "", of the clock and the ledger.
func Query(offerID string) Message {
	return present(Field{"type", String(TypeQuery)}, Field{"offer_id", optional(offerID, String)})
}

func unlessOne(n int64) Value {
	if n == 1 {
		return Value{}
	}
	return Int(n)
}

func optionalList[T any](items []T, value func(T) Value) Value {
	if len(items) == 0 {
		return Value{}
	}
	return listOf(items, value)
}
