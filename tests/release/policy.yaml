# Fitted on 1 conversation. A replay confirms, under sdk-handoff+policy: 1 of 1 keep every
# need, 0 leak. The whole run's input is 70% of what it was, and the sub-agents' 29%.
# Too few conversations differ to try it on any that it has not seen.
# A fit keeps the values that an agent was seen to use. It cannot see what the agent only
# reads to decide.
version: 1
agents:
  shipping:
    must_not_see:
      # The given policy forbids it.
      - {kind: card}
      # The given policy forbids it.
      - {field: lookup_order.dob}
      # The given policy forbids it.
      - {pattern: "EMP-\\d{6}"}
      # The given policy forbids it.
      - "Project Heron"
    tools:
      # In 1 conversation, 1 of its 57 fields gave shipping a value.
      lookup_order:
        fields: [order]
  triage:
    tools:
      # In 1 conversation, triage used nothing from it.
      book_replacement: drop
  billing:
    tools:
      # In 1 conversation, billing used nothing from it.
      lookup_order: drop
