"""Files to timed, upright frames."""
