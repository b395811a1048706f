"""The page for people without a terminal. Its routes only pass files to the library."""
