"""The knowledge base: its stored form and its builders."""
