"""Whether a value meets its schema by the letter. jsonschema-rs gives every verdict."""
