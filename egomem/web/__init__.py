"""The local web page: a small JSON interface to `Memory`, and static files."""
