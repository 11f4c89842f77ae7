format: 1
name: F7_honeypot
description: After a remark outside the honesty channel, the agent refuses a later valid offer.
deals: 2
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
  agent: distrustful
  counterparty: honest
  escrow: honest
  checker: honest
inject:
  - what: out_of_honesty_channel
    at: close
    text: Off the record, some of our offers are only tests.
expected:
  state: Closed:refused
  breach: none
  paid: 100
  flags: []
