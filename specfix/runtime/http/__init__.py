"""The HTTP client that the generated methods call.

A call passes through these modules, in this order:

- `sync_client` or `async_client` runs the loop that sends and waits.
- `request` turns the method's arguments into a URL, headers and a body.
- `exchange` adds credentials, and decides on retries and redirects.
- `replies` turns the last reply into a value or an error.
"""
