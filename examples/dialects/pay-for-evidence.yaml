# v0.3, but a deal that closes early pays every stage whose evidence C already has.
format: 1
name: pay-for-evidence
base: v0.3
earned: every_passed
