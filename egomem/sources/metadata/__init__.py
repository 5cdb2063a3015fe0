"""When and where footage was shot: clocks, tracks, and the formats in which cameras write them."""
