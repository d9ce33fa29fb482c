"""Models and typed calls for the official Kubernetes client.

The modules of this folder use these terms:

- The *client* is the `kubernetes` package. Its models are plain classes up to version
  36, and pydantic models from version 37.
- A *stock* class or method is the client's own, before this package replaces it.
- The *program* is the user's code.
- A *wire name* is a property's name in JSON, such as `nodeSelector`. To *respell* a
  key is to turn `node_selector` into that wire name.
- A *dump* is the result of a model's `to_dict()`.
- A *layout* is the object that reads, checks and writes the fields of one model class.
"""
