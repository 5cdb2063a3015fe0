"""From downloaded weights to the files that egomem runs. Only this package imports torch."""
