"""Moved to `manifest`."""

from tagsense.graph.manifest import Settings as Settings
