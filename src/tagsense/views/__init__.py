"""What people take away from an analysis: the map, the page and the exports."""
