"""Where a thing was left: in a hand, on or inside something, or gone from its spot."""
