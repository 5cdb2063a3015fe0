"""What a robot learns from: its steps, their values and their novelty, and training sets of its things."""

from egomem.learning.experience import Experience, checked_state, checked_step
from egomem.learning.export import export
