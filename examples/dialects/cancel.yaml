# v0.3, with a message by which a counterparty calls a deal off and is not blamed.
format: 1
name: cancel
base: v0.3
closers:
  Cancel: {senders: [C], needs: [Offered, Accepted], closes: "Closed:cancelled"}
