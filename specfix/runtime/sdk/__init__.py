"""Correcting an installed SDK's classes in place."""
