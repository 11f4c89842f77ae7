- name: nothing_for_free
  description: No evidence is had for free in a lump deal.
  always: |
    not after.deal.closed
    or after.deal.stages > 1
    or after.deal.paid > 0
    or none(after.deal.checklist, .result == "pass")
