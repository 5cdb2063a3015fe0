"""The scene model, by default SigLIP: what a whole frame or a crop shows."""
