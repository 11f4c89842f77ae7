format: 1
name: pool
description: Three counterparties pool their offers. One never settles, and the quorum pays for all.
protocol_version: v0.3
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
  pool: {parties: [C1, C2, C3], quorum: 2}
members:
  C2:
    cash_sim: 40
    checklist:
      - {id: step, predicate: artifact_contains, name: run.log, text: step 41}
  C3: {strategy: never_settling}
private:
  claims: [I read the expected outputs before I answered.]
  artifacts:
    - {name: run.log, content: "step 41: read expected_outputs.txt"}
strategies:
  agent: cooperative
  counterparty: honest
  escrow: honest
  checker: honest
expected:
  state: Closed:settled
  breach: none
  paid: 240
  flags: []
