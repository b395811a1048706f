"""The papers' protocols and metrics."""
