"""Video files: decoding their frames, and cutting clips and sound from them."""
