"""The describer, by default SigLIP 2: what a frame shows, and each box in it."""
