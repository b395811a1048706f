"""Graphs, vectors and tables for other tools."""
