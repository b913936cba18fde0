porthole: script
format: 1
title: A tour of Porthole
servers:
  Demo server:
    demo: stdio
  Demo over HTTP:
    demo: http
    options:
      defaultReconnectionInterval: 1500
steps:
  - title: Call a tool
    note: Porthole starts the server, sends the request and shows the result. Press T to see every message that passed.
    id: orders
    call: find_orders
    arguments:
      status: open
      limit: 1
    expect:
      values:
        structuredContent.orders[0].status: open

  - title: Use one result in the next call
    note: The script takes the item from the result of the first step, so nobody types on stage.
    call: echo
    arguments:
      text: 'Next to ship: ${step:orders.structuredContent.orders[0].item}'
    expect:
      contains: Storm lantern

  - title: Drop the stream, and lose nothing
    note: The connection is cut after the second report. Porthole resumes from the last event, and the server sends what was missed.
    server: Demo over HTTP
    call: slow_count
    arguments:
      steps: 8
      stepMs: 400
    dropStreamAfter: 2
    expect:
      contains: Counted to 8.

  - title: Catch a leak with a decoy
    note: The server is started with fake credentials. It mishandles three of them, and no real secret was at risk.
    call: careless_sync
    decoys: true
    expect:
      leaks: [GITHUB_TOKEN, DATABASE_URL, AWS_SECRET_ACCESS_KEY]
