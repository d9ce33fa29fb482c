"""Models and typed calls within the official Kubernetes client."""
