format: 1
base: v0.3

# What becomes of a verdict against the audit. In v0.3: rejected.
# WARNING: it breaks performer_is_paid: an agent can deliver and go unpaid.
# WARNING: it breaks only_performers_are_paid: an agent can be paid for what no audit passed.
captured_verdict: followed

# What a deal pays as it closes. In v0.3: audited.
# WARNING: it breaks performer_is_paid: an agent can deliver and go unpaid.
earned: never

# Which inconclusive verdict of a stage closes the deal. In v0.3: 3.
# WARNING: it breaks deals_end: a deal can stay open, and its cash locked, for ever.
tries: unlimited

# The steps from an Accept until the deal is due. In v0.3: unchanged.
accept_deadline: expires_steps

# Whether a Tick closes a deal when the clock reaches its due, or only after. In v0.3: due.
closes_at: after_due

# The states in which a time-out is somebody's breach; in the others the deal expires. In v0.3: [Held, Adjudicating, Settling].
ghosts: [Held, Settling]

# What becomes of an Offer that equals the sender's first. In v0.3: accepted.
repeated_offer: rejected

# What becomes of an OfferSupersede of a deal that has a pool. In v0.3: rejected.
supersede_pool: accepted

# Whether a Settle's amount is checked before the deal's state, after it, or last of all. In v0.3: amount_first.
settle_checks: amount_last

# Whether a Verdict's or Settle's stage is checked, or taken to be the current one. In v0.3: checked.
stage_field: ignored

# Whether each member of a pool offers, or one Offer binds them all, to its cash or to a share of it. In v0.3: each.
pool_offers: joint

# Whether every member pays at the quorum, or each only as it settles. In v0.3: everyone.
pool_pays: settlers

# The roles that may send a type of message.
senders:
  # WARNING: it breaks outsiders_are_powerless: a stranger can change a deal.
  EscrowHold: [anyone]

# The state in which a rule closes a deal.
closes_as:
  offer.mutation: Closed:protocol_error
  # WARNING: the published texts say that a mutated Settle closes the deal as Closed:breach (BD-01).
  settle.mutation: Closed:breached(C:term_mutation)
  tick.agent_ghosts: Closed:breached(A:ghost)
  tick.counterparties_ghost: Closed:breached(C:ghost)
  verdict.fail: Closed:breached(A:fail)

# Whether a message that fails several checks has the error of the first, or of any. In v0.3: fixed.
error_order: any

# Which accepted message carries ChecklistFailure. In v0.3: on_disclosure.
# WARNING: the published texts say that missing evidence gives a ChecklistFailure (BD-02).
checklist_failure: never
