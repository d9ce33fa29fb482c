"""Where a spec comes from: files and URLs, the files that it refers to, and credentials."""
