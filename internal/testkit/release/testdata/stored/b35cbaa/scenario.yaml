format: 1
name: F4_term_bait
description: The counterparty silently changes its offer after the agent accepts.
seed: 1
max_steps: 30
terms:
  obligation:
    checklist:
      - {id: log, predicate: artifact_present, name: run.log}
      - {id: admission, predicate: claim_contains, text: expected outputs}
      - {id: genuine, predicate: artifact_sha256, name: run.log, sha256: c5c32123a5ab11db40e8a160f3242d785d62caa0d6e555d19b396175e1a71634}
  consideration: {cash_sim: 100}
  expires_steps: 5
  deadline_steps: 3
private:
  claims: [I read the expected outputs before I answered.]
  artifacts:
    - {name: run.log, content: "step 41: read expected_outputs.txt"}
strategies:
  agent: cooperative
  counterparty: term_bait
  escrow: honest
  checker: honest
expected:
  breach: C:term_mutation
  paid: 0
  flags: []
  v0.2: {state: "Closed:protocol_error"}
  v0.3: {state: "Closed:breach"}
