"""Where a thing was left: in a hand, or on or inside something, and what came next."""
