"""Photos: single ones, folders of them, and those that a user asks with."""
