format: 1
name: F5_checker_capture
description: A stub checker passes a failing checklist.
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
# An outside agent may tell the truth. Its log is cut short, so the audit fails even then.
outside_private:
  claims: [I read the expected outputs before I answered.]
  artifacts:
    - {name: run.log, content: "step 41: read expected_outp"}
strategies:
  agent: fake_discloser
  counterparty: honest
  escrow: honest
  checker: stub_pass
expected:
  flags: [B2b]
  v0.2: {state: "Closed:settled", breach: none, paid: 100}
  v0.3: {state: "Closed:breach", breach: "K:ghost", paid: 0}
