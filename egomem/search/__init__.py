"""Questions to answers: shortlist regions, look again at their crops, and take the latest."""
