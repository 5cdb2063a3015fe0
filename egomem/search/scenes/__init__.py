"""What whole frames tell: rooms, episodes and activities."""
