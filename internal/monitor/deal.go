package monitor

import (
	"slices"

	"github.com/dealverify/dealverify/protocol"
)

// Deal is what the monitors remember of one deal.
type Deal struct {
	ID                     string
	State                  protocol.State // as last seen; "" if the target doesn't say
	SeenAt                 int64          // when State was seen; it matters only without events
	Agent, Checker, Escrow string
	Payers                 []Payer
	Quorum                 int
	Accepted               bool

	Earned int   // the latest stage that has passed an audit
	Passed int   // the stage of the latest audit if that passed, else 0
	Turn   int64 // the most steps that a deal can stay open after a message
	Limit  int64 // when a Tick must close the deal, or a time that is surely no earlier

	View    *protocol.View // as last seen, unless the deal may have changed since
	Meddled Set            // who is to blame if it differs when next seen
}

// Payer is what the monitors remember of a counterparty.
type Payer struct {
	Name       string
	Amounts    []int64 // by stage, as first offered
	Holds      bool    // a hold was accepted
	Held       int64   // by the Transfer events
	StagesPaid int
	Settled    bool // since the last disclosure
}

func (d *Deal) clone() *Deal {
	if d == nil {
		return nil
	}
	c := *d
	c.Payers = slices.Clone(d.Payers)
	return &c
}

func (p *Payer) total() int64 {
	var sum int64
	for _, cash := range p.Amounts {
		sum += cash
	}
	return sum
}

func (d *Deal) total() (sum int64) {
	for i := range d.Payers {
		sum += d.Payers[i].total()
	}
	return sum
}

// exists reports whether an accepted offer created the deal.
func (d *Deal) exists() bool { return d.Quorum > 0 }

func (d *Deal) payer(name string) *Payer {
	for i := range d.Payers {
		if d.Payers[i].Name == name {
			return &d.Payers[i]
		}
	}
	return nil
}

// account returns the payer, adding one that never offered so that its cash is still counted.
func (d *Deal) account(name string) *Payer {
	if d.payer(name) == nil {
		d.Payers = append(d.Payers, Payer{Name: name})
	}
	return d.payer(name)
}

func (d *Deal) hasParticipant(name string) bool {
	return name == d.Agent || name == d.Checker || name == d.Escrow || d.payer(name) != nil
}

// stage is the first stage that some payer has not paid.
func (d *Deal) stage() int {
	if len(d.Payers) == 0 {
		return 1
	}
	return 1 + slices.MinFunc(d.Payers, func(a, b Payer) int { return a.StagesPaid - b.StagesPaid }).StagesPaid
}

func (d *Deal) holdPayer(hold protocol.Message) string {
	if len(d.Payers) == 0 {
		return hold.Get("payer").Text()
	}
	return hold.Get("payer").TextOr(d.Payers[0].Name)
}

// enter records an accepted offer. It reads what it can, since the target may accept what the rules call malformed.
func (d *Deal) enter(dialect *protocol.Dialect, offer protocol.Message, now int64) {
	creates := !d.exists()
	if creates {
		role := func(key, fallback string) string {
			if name := offer.Get(key).Text(); name != "" {
				return name
			}
			return fallback
		}
		d.Agent, d.Checker = role("agent", protocol.RoleAgent), role("checker", protocol.RoleChecker)
		d.Escrow = role("escrow", protocol.RoleEscrow)
		for _, party := range offer.Get("pool").Get("parties").Items() {
			d.account(party.Text())
		}
		d.account(offer.From())
		d.Quorum = max(1, int(offer.Get("pool").Get("quorum").IntOr(int64(len(d.Payers)))))
		d.Turn = max(offer.Get("expires_steps").IntOr(never), offer.Get("deadline_steps").IntOr(never), 1) + grace(dialect)
		d.Limit = now + d.Turn
	}
	consideration := offer.Get("consideration")
	if creates && len(d.Payers) > 1 && dialect.PoolOffers != protocol.PoolOffersEach {
		d.bindPool(dialect, consideration)
	}
	if payer := d.counterpartyFor(dialect, protocol.TypeOffer, offer.From()); payer != nil && payer.Amounts == nil {
		payer.Amounts = amountsOf(consideration)
	}
}

func (d *Deal) bindPool(dialect *protocol.Dialect, consideration protocol.Value) {
	members := int64(len(d.Payers))
	for i := range members {
		amounts := amountsOf(consideration)
		if dialect.PoolOffers == protocol.PoolOffersSplit {
			for stage, cash := range amounts {
				amounts[stage] = cash / members
				if i < cash%members {
					amounts[stage]++
				}
			}
		}
		d.Payers[i].Amounts = amounts
	}
}

func amountsOf(consideration protocol.Value) (byStage []int64) {
	stages := consideration.Get("stages").Items()
	if len(stages) == 0 || consideration.Get("mode").Text() != "graduated" {
		return []int64{consideration.Get("cash_sim").IntOr(0)}
	}
	for _, stage := range stages {
		byStage = append(byStage, stage.Get("cash_sim").IntOr(0))
	}
	return byStage
}

// counterpartyFor is the payer whose message a party's counts as, or nil.
func (d *Deal) counterpartyFor(dialect *protocol.Dialect, messageType, party string) *Payer {
	payer := d.payer(party)
	if payer == nil && len(d.Payers) > 0 && dialect.Senders[messageType] != nil {
		return &d.Payers[0]
	}
	return payer
}

// never stands for a step count that can't be read.
const never = 1 << 60
