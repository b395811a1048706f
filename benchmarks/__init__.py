"""Speed and accuracy on real data, beside the peers: `python -m benchmarks DATA`."""
