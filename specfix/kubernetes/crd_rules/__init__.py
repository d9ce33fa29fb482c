"""Offline versions of an API server's checks on a CRD. The entry point is `checks.crd_faults`."""
