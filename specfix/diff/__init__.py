"""What differs between two specs, by meaning. Comparing states facts, and one table judges them."""
