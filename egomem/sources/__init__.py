"""Files to timed, upright frames.

discover.py finds the files, and survey.py makes each a `Source` (base.py) from video/, photos/ or bags/.
Its start time is chosen in metadata/start_time.py.
"""
