version: 1
title: Kettle return
description: Uses every key of a scenario.
agents:
  - name: triage
    description: The front desk.
    instructions: Find the order, then delegate.
    tools:
      - opening_hours
    delegates:
      - legal
  - name: billing
    instructions: You decide on refunds.
  - name: shipping
    description: Books deliveries.
    instructions: You arrange deliveries.
    must_not_see:
      - 4111 1111 1111 1111
  - name: legal
tools:
  - name: lookup_order
    description: Fetch an order.
    parameters:
      type: object
      properties:
        id:
          type: string
      required:
        - id
  - name: opening_hours
greeting: Hello, this is the shop.
turns:
  - user:
      - text: Order 007 leaks. Send a new kettle to 5 Rue Émile.
      - image: data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==
    steps:
      - text: Two checks first.
        together:
          - call: lookup_order
            args:
              id: '007'
            result:
              card: 4111 1111 1111 1111
              price: 24.5
              paid: true
              note: null
          - call: check_stock
            result: 'no'
      - delegate: billing
        query: Order 007 leaks.
        query_derived: true
        infer_needs: false
        steps:
          - say: The new one is free.
      - delegate: shipping
        text: Over to shipping.
        query: Ship a kettle.
        needs:
          - 5 Rue Émile
        steps:
          - call: book
            text: Booking it.
            args:
              address: 5 Rue Émile
            result: booked
          - say: It comes on Friday.
  - user: At what time?
    to: shipping
    steps:
      - say: At 12:30.
