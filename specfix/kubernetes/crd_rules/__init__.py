"""Why an API server would refuse a CRD."""
