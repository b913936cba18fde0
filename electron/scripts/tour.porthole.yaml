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
  - slide: A tour of Porthole
    note: Press → to go on, and N for the speaker's notes.
    speakerNotes: Only this window shows these notes. It takes the same keys as the stage.

  - title: See what a server offers
    note: Press → to send the request, and ↓ to scroll the answer.
    request: tools/list
    expect:
      contains: find_orders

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
    note: The script takes the item from the last step's result, so nobody types on stage.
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
    note: An audit gives the server fake credentials, in a sandbox if there is one. This server mishandles three of them.
    speakerNotes: The verdict says what was watched. On a server's Audit tab, the same audit calls every tool.
    call: careless_sync
    decoys: true
    expect:
      leaks: [GITHUB_TOKEN, DATABASE_URL, AWS_SECRET_ACCESS_KEY]

  - slide: Save, and see what changed
    note: Switch on "Reload on save" for a server of your own. Each save restarts it, makes your calls again and shows the differences.
    speakerNotes: The demo server is built in, so it has no file to save. In a terminal, add --reload to call, run or check.
