"""The modules that are copied into a package of corrections. They need only the SDK."""
