"""The command line: parse, call `Memory`, show."""
