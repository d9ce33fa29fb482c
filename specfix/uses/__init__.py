"""What programs and manifests use of a package, read without running them."""
