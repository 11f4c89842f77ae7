- name: nothing_for_free
  description: No evidence is had for free in a lump deal.
  always: |
    all(after.deals, not .closed or .stages > 1 or .paid > 0 or none(.checklist, .result == "pass"))
