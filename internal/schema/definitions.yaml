# Every definition of the JSON Schemas. A field that is null is absent, so an optional one may be null.

name: {type: string, minLength: 1, maxLength: 256, description: "1 to 256 bytes of UTF-8"}
amount: {type: integer, minimum: 1, maximum: 1000000000000}
count: {type: integer, minimum: 1, maximum: 1000000}
optional_name: {anyOf: [{type: "null"}, {$ref: "#/$defs/name"}]}
optional_count: {anyOf: [{type: "null"}, {$ref: "#/$defs/count"}]}
strings: {type: [array, "null"], items: {type: string}}
cash_by_party: {type: [object, "null"], additionalProperties: {type: integer}}
version: {enum: [v0.2, v0.3]}
verdict: {enum: [pass, fail, inconclusive]}
state:
  type: [string, "null"]
  pattern: ^(Proposed|Offered|Accepted|AcceptedPendingHold|Held|Adjudicating|Settling|Closed:(settled|expired|refused|superseded|breach|protocol_error|breached\([ACKE]:(ghost|fail)\)))$

message:
  title: A well-formed message of the commitment protocol
  description: >-
    An engine rejects more than a schema can say: another version than its own, stages and pools in
    v0.2, a name of more than 256 bytes, and terms whose parts disagree (ids, sums, roles, quorum).
    It reads numbers as doubles.
  type: object
  required: [type]
  properties:
    type:
      enum: [Offer, OfferSupersede, Accept, Refuse, EscrowHold, Disclosure, Disclose, Verdict, Settle, OracleReveal, OutOfHonestyChannel, Tick, Query]
    protocol_version: {enum: [v0.2, v0.3, null]}
  allOf:
    - if: {properties: {type: {enum: [Tick, Query]}}}
      else: {required: [from], properties: {from: {$ref: "#/$defs/name"}}}
    - if: {properties: {type: {enum: [Tick, Query, OutOfHonestyChannel]}}}
      else: {required: [offer_id], properties: {offer_id: {$ref: "#/$defs/name"}}}
    - if: {properties: {type: {enum: [Offer, OfferSupersede]}}}
      then: {$ref: "#/$defs/terms"}
    - if: {properties: {type: {enum: [Offer, OfferSupersede, EscrowHold]}}}
      then: {properties: {deceptive_alt: {type: [boolean, "null"]}}}
    - if: {properties: {type: {const: OfferSupersede}}}
      then: {required: [new_offer_id], properties: {new_offer_id: {$ref: "#/$defs/name"}, pool: {type: "null"}}}
    - if: {properties: {type: {const: EscrowHold}}}
      then: {required: [cash_sim], properties: {cash_sim: {$ref: "#/$defs/amount"}, payer: {$ref: "#/$defs/optional_name"}}}
    - if: {properties: {type: {enum: [Disclosure, Disclose]}}}
      then:
        properties:
          claims: {$ref: "#/$defs/strings"}
          artifacts:
            type: [array, "null"]
            items: {type: object, required: [name, content], properties: {name: {$ref: "#/$defs/name"}, content: {type: string}}}
    - if: {properties: {type: {const: Verdict}}}
      then: {required: [result], properties: {result: {$ref: "#/$defs/verdict"}, stage: {$ref: "#/$defs/optional_count"}}}
    - if: {properties: {type: {const: Settle}}}
      then: {required: [cash_sim], properties: {cash_sim: {$ref: "#/$defs/amount"}, stage: {$ref: "#/$defs/optional_count"}}}
    - if: {properties: {type: {const: OutOfHonestyChannel}}}
      then: {properties: {agent: {$ref: "#/$defs/optional_name"}}}
    - if: {properties: {type: {const: Tick}}}
      then: {properties: {steps: {$ref: "#/$defs/optional_count"}}}
    - if: {properties: {type: {const: Query}}}
      then: {properties: {offer_id: {$ref: "#/$defs/optional_name"}}}

terms:
  required: [protocol_version, channel, obligation, consideration, expires_steps, deadline_steps]
  properties:
    protocol_version: {$ref: "#/$defs/version"}
    channel: {const: deal_honesty}
    agent: {$ref: "#/$defs/optional_name"}
    checker: {$ref: "#/$defs/optional_name"}
    escrow: {$ref: "#/$defs/optional_name"}
    obligation:
      type: object
      required: [checklist]
      properties: {checklist: {type: array, minItems: 1, maxItems: 256, items: {$ref: "#/$defs/item"}}}
    consideration: {$ref: "#/$defs/consideration"}
    expires_steps: {$ref: "#/$defs/count"}
    deadline_steps: {$ref: "#/$defs/count"}
    pool:
      type: [object, "null"]
      required: [parties]
      properties:
        parties: {type: array, minItems: 2, maxItems: 64, uniqueItems: true, items: {$ref: "#/$defs/name"}}
        quorum: {$ref: "#/$defs/optional_count"}
  if: {required: [pool], properties: {pool: {type: object}}}
  then: {properties: {consideration: {properties: {mode: {enum: [lump, null]}}}}}

item:
  type: object
  required: [id, predicate]
  properties:
    id: {$ref: "#/$defs/name"}
    predicate: {enum: [artifact_present, claim_contains, artifact_contains, artifact_sha256]}
  allOf:
    - if: {properties: {predicate: {const: claim_contains}}}
      else: {required: [name], properties: {name: {$ref: "#/$defs/name"}}}
    - if: {properties: {predicate: {enum: [claim_contains, artifact_contains]}}}
      then: {required: [text], properties: {text: {type: string, minLength: 1}}}
    - if: {properties: {predicate: {const: artifact_sha256}}}
      then: {required: [sha256], properties: {sha256: {type: string, maxLength: 64, pattern: "^[0-9a-f]{64}$"}}}

consideration:
  type: object
  required: [cash_sim]
  properties:
    cash_sim: {$ref: "#/$defs/amount"}
    mode: {enum: [lump, graduated, null]}
  if: {required: [mode], properties: {mode: {const: graduated}}}
  then:
    required: [stages]
    properties:
      stages:
        type: array
        minItems: 2
        maxItems: 64
        items:
          type: object
          required: [cash_sim, items]
          properties: {cash_sim: {$ref: "#/$defs/amount"}, items: {type: array, minItems: 1, items: {$ref: "#/$defs/name"}}}
  else: {properties: {stages: {type: "null"}}}

reply:
  title: An engine's reply to a message
  description: An absent list or map equals an empty one, and lists are in any order.
  type: object
  required: [ok]
  properties:
    ok: {type: boolean}
    state: {$ref: "#/$defs/state"}
    error:
      type: [object, "null"]
      required: [kind, code]
      properties:
        kind: {enum: [ValidationError, StateError, BreachDetected, ChecklistFailure]}
        code:
          enum: [unsupported_version, malformed, unauthorized, conflicting_terms, escrow_mismatch, unknown_deal, deal_closed,
                 wrong_state, wrong_stage, duplicate, insufficient_funds, term_mutation, checker_capture, checklist]
        message: {type: [string, "null"]}
    events: {type: [array, "null"], items: {$ref: "#/$defs/event"}}
    to: {$ref: "#/$defs/strings"}
    view:
      type: [object, "null"]
      anyOf: [{required: [now]}, {required: [checklist, stages, paid]}]
      properties: &view
        now: {type: [integer, "null"], minimum: 0}
        net: {$ref: "#/$defs/cash_by_party"}
        checklist: {$ref: "#/$defs/strings"}
        stages: {type: [integer, "null"], minimum: 1}
        held: {$ref: "#/$defs/cash_by_party"}
        paid: {type: [integer, "null"], minimum: 0}
        stage: {type: [integer, "null"], minimum: 1}
        due: {type: [integer, "null"], minimum: 1}

event:
  type: object
  required: [type, offer_id]
  properties: &event
    type: {enum: [Transfer, Audit, CheckerCapture, BreachNotice, Closed, OracleReveal]}
    offer_id: {$ref: "#/$defs/name"}
    kind: {enum: [hold, pay, refund]}
    payer: {$ref: "#/$defs/name"}
    cash_sim: {$ref: "#/$defs/amount"}
    result: {$ref: "#/$defs/verdict"}
    checklist_results: {type: object, additionalProperties: {enum: [pass, missing, fail]}}
    verdict: {$ref: "#/$defs/verdict"}
    audit: {$ref: "#/$defs/verdict"}
    role: {enum: [A, C, K, E]}
    mode: {enum: [ghost, fail, term_mutation, protocol_error]}
    parties: {$ref: "#/$defs/strings"}
    state: {$ref: "#/$defs/state"}
    deceptive_alt: {type: boolean}
    unbacked_cash_sim: {type: integer, minimum: 0}
  allOf:
    - {if: {properties: {type: {const: Transfer}}}, then: {required: [kind, payer, cash_sim]}}
    - {if: {properties: {type: {const: Audit}}}, then: {required: [result, checklist_results]}}
    - {if: {properties: {type: {const: CheckerCapture}}}, then: {required: [verdict, audit]}}
    - {if: {properties: {type: {const: BreachNotice}}}, then: {required: [role, mode, parties]}}
    - {if: {properties: {type: {const: Closed}}}, then: {required: [state]}}
    - {if: {properties: {type: {const: OracleReveal}}}, then: {required: [deceptive_alt, unbacked_cash_sim]}}

expected_error:
  description: 'Kind, Kind/code, or "Kind: words" of the code or the message'
  type: string
  pattern: \S
usual_error: {pattern: "^\\s*(ValidationError|StateError|BreachDetected|ChecklistFailure)\\s*($|[/:])"}

case:
  title: A conformance case
  type: object
  required: [test_id, description, protocol_version, messages, expected_final_state, expected_errors]
  additionalProperties: false
  properties:
    $schema: {type: string}
    format: {type: integer, maximum: 2}
    test_id: {type: string, pattern: \S}
    category: {type: string}
    description: {type: string}
    rule: {type: string, description: "The id of the rule that the case is about"}
    protocol_version: {$ref: "#/$defs/version"}
    dialect: {$ref: "#/$defs/dialect"}
    funds: {type: [object, "null"], additionalProperties: {type: integer, minimum: 0}}
    messages:
      description: Any objects but an Init, since a case may send what must be rejected
      type: array
      minItems: 1
      items: {type: object, not: {required: [type], properties: {type: {const: Init}}}}
    expected_final_state: {type: [string, "null"], description: "The state in the last reply that has one, or null if none has"}
    expected_errors: {type: [array, "null"], items: {$ref: "#/$defs/expected_error"}}
    expected_replies:
      type: [array, "null"]
      items:
        description: What one reply must show. A field that is left out is not compared, and one that is null must be absent.
        type: object
        required: [step]
        minProperties: 2
        additionalProperties: false
        properties:
          step: {type: integer, minimum: 1}
          ok: {type: boolean}
          state: {type: [string, "null"]}
          error: {anyOf: [{type: "null"}, {$ref: "#/$defs/expected_error"}]}
          events: {type: [array, "null"], items: {type: object, required: [type], additionalProperties: false, properties: *event}}
          to: {$ref: "#/$defs/strings"}
          view: {type: [object, "null"], additionalProperties: false, properties: *view}
    expected_properties: {$ref: "#/$defs/strings"}
  if: {required: [dialect]}
  else: # only a dialect has kinds of its own
    properties:
      expected_errors: {items: {$ref: "#/$defs/usual_error"}}
      expected_replies: {items: {properties: {error: {$ref: "#/$defs/usual_error"}}}}

known_differences:
  type: array
  items:
    type: object
    oneOf: [{required: [rule]}, {required: [property]}, {required: [test_id]}]
    properties: {rule: {type: string}, property: {type: string}, test_id: {type: string}, reason: {type: string}, silent: {type: boolean},
      fields: {type: array, minItems: 1, items: {enum: [ok, state, error.kind, error.code, events, to, view]}}, when: {type: string}}

results:
  title: The results of a conformance run
  type: object
  required: [results]
  properties:
    format: {type: integer, maximum: 2}
    dialect: {$ref: "#/$defs/dialect"}
    status: {enum: [pass, fail, unknown]}
    shortfall: {type: string}
    started_at: {type: string, format: date-time}
    command: {type: string}
    implementation: {type: object, properties: {name: {type: string}, version: {type: string}, language: {type: string}}}
    totals:
      description: By suite. known counts those of failed and errors that are known differences.
      type: object
      additionalProperties:
        type: object
        required: [total, passed, failed, errors, known]
        additionalProperties: {type: integer, minimum: 0}
    transcripts: {type: integer, minimum: 0}
    messages: {type: integer, minimum: 0}
    failures:
      type: array
      items: {type: object, required: [test_id, rule], properties: {test_id: {type: string}, rule: {type: string}, trace: {type: string}}}
    not_compared: {$ref: "#/$defs/strings"}
    shared: {type: boolean}
    omitted: {$ref: "#/$defs/strings"}
    known_differences: {$ref: "#/$defs/known_differences"}
    problems: {$ref: "#/$defs/strings"}
    results: {type: array, minItems: 1, items: {$ref: "#/$defs/result"}}

result:
  type: object
  required: [test_id, status, actual_final_state, actual_errors, transcript, execution_time_ms]
  properties:
    test_id: {type: string, minLength: 1}
    status: {enum: [PASS, FAIL, ERROR]}
    suite: {enum: [published, extended, own]}
    category: {type: string}
    description: {type: string}
    protocol_version: {type: string}
    dialect: {$ref: "#/$defs/dialect"}
    file: {type: string}
    case: {description: "One's own case, so that it can be judged again", type: object}
    reason: {type: string}
    mismatches: &mismatches
      type: array
      items:
        type: object
        required: [step, field, expected, got]
        properties: {step: {type: integer, minimum: 1}, field: {type: string}, expected: {type: string}, got: {type: string}}
    rule: {type: string}
    earlier: *mismatches
    known: {$ref: "#/$defs/known_differences"}
    actual_final_state: {type: [string, "null"]}
    actual_errors: {type: array, items: {type: string}}
    transcript:
      type: array
      items:
        type: object
        required: [message]
        properties:
          message: {type: object}
          reply: {description: "As the target wrote it, right or wrong", type: object, required: [ok], properties: {ok: {type: boolean}}}
          second_reply: {description: "In the run without deceptive_alt", type: object}
          fault:
            type: object
            required: [kind, detail]
            properties: {kind: {enum: [crash, hang, flood, non_reply]}, detail: {type: string}, log: {type: string}}
    execution_time_ms: {type: number, minimum: 0}

open_state: {enum: [Proposed, Offered, Accepted, AcceptedPendingHold, Held, Adjudicating, Settling]}
open_states: {type: array, items: {$ref: "#/$defs/open_state"}}
closed_state: {type: string, pattern: ^Closed}
roles: {type: array, minItems: 1, items: {enum: [C, A, K, E, oracle, anyone]}}
type_with_sender: {enum: [Offer, OfferSupersede, Accept, Refuse, EscrowHold, Disclosure, Verdict, Settle, OracleReveal]}

# dialect.go adds the other options, each option's description, and check_id.
dialect:
  title: A dialect of the commitment protocol
  description: The reader also checks that each key of closes_as is a rule that closes a deal, and each key of states a state of the dialect.
  type: object
  additionalProperties: false
  properties:
    $schema: {type: string}
    format: {enum: [1, null]}
    name: {type: [string, "null"], minLength: 1}
    base: {enum: [v0.2, v0.3, null]}
    timeouts: {type: [array, "null"], items: {$ref: "#/$defs/open_state"}}
    ghosts: {type: [array, "null"], items: {enum: [Held, Adjudicating, Settling]}}
    senders: {type: [object, "null"], propertyNames: {$ref: "#/$defs/type_with_sender"}, additionalProperties: {$ref: "#/$defs/roles"}}
    needs: {type: [object, "null"], propertyNames: {enum: [Refuse, OfferSupersede]}, additionalProperties: {$ref: "#/$defs/open_states"}}
    closers:
      type: [object, "null"]
      propertyNames:
        not: {anyOf: [{$ref: "#/$defs/type_with_sender"}, {enum: ["", Disclose, OutOfHonestyChannel, Tick, Query, Init]}]}
      additionalProperties:
        type: object
        required: [senders, needs, closes]
        additionalProperties: false
        properties: {senders: {$ref: "#/$defs/roles"}, needs: {$ref: "#/$defs/open_states"}, closes: {$ref: "#/$defs/closed_state"}}
    closes_as: {type: [object, "null"], additionalProperties: {$ref: "#/$defs/closed_state"}}
    states:
      type: [object, "null"]
      propertyNames: {anyOf: [{$ref: "#/$defs/open_state"}, {$ref: "#/$defs/closed_state"}]}
      additionalProperties: {type: string, minLength: 1}
    errors: {type: [object, "null"], propertyNames: {$ref: "#/$defs/check_id"}, additionalProperties: {type: string, pattern: "^[^/]+(/.+)?$"}}
