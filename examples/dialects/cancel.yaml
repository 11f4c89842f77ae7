# v0.3, with a message by which a counterparty calls a deal off and is not blamed.
# Add Held to needs, and an agent that has begun to disclose can be left unpaid by a Cancel too.
format: 1
name: cancel
base: v0.3
closers:
  Cancel: {senders: [C], needs: [Offered, Accepted], closes: "Closed:cancelled"}
