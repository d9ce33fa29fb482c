"""Where a spec comes from: files, URLs, clusters and SDKs, what it refers to, and credentials."""
