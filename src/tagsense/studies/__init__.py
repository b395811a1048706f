"""Studies of an analysis over time and between groups, and figures of them."""
