"""Kubernetes: reading a cluster's spec, probing a server, and the rules for a CRD."""
