"""The identity model, DINOv2, which tells one particular object from another of its kind."""
