batch_id: sample
output_file: results/batches/sample.json
questions:
  - question_id: escrow-1
    question: Who holds the cash of an accepted offer?
    category: escrow
    source_file: notes/escrow.md
    expected_answer: Names the escrow.
    expected_keywords: [escrow]
    complexity: trivial
  - question_id: escrow-2
    question: What happens to the cash when the agent goes silent?
    category: escrow
    source_file: notes/escrow.md
    expected_answer: Says that it goes back to whoever paid it in.
    expected_keywords: [refunded, payer]
    complexity: moderate
  - question_id: verdict-1
    question: Who gives the verdict on a disclosure?
    category: verdicts
    source_file: notes/verdicts.md
    expected_answer: Names the checker.
    expected_keywords: [checker]
    complexity: trivial
  - question_id: verdict-2
    question: What is it called when a verdict passes a failing checklist?
    category: verdicts
    source_file: notes/verdicts.md
    expected_answer: Gives the name of that failure mode.
    expected_keywords: [checker capture]
    complexity: moderate
  - question_id: settle-1
    question: How is a deal closed in the best case, and what does the counterparty do?
    category: settling
    source_file: notes/verdicts.md
    expected_answer: Says that the counterparty settles.
    expected_keywords: [sends Settle]
    complexity: complex
