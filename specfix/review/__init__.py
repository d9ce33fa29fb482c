"""What `specfix review` may read and download, and how it reads the base commit.

The "change" is the working tree under review, often an untrusted pull request. The "base" is the
trusted commit that it is compared with. "Today's" files are those in the working tree.
"""
