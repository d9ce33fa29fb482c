"""Real payloads and real servers against a spec, and the fixes that they call for."""
