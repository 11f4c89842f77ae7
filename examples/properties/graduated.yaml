- name: evidence_is_paid_for
  description: A counterparty that has all the evidence can't keep any cash by changing its terms.
  always: |
    reply.error.code != "term_mutation"
    or any(after.deal.checklist, .result != "pass")
    or after.deal.paid == after.deal.cash_sim

- name: paid_without_settling
  sometimes: message.type == "Tick" and after.net["A"] > before.net["A"]
