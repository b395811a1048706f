"""One module for each `tagsense evaluate` protocol, each with a Typer `app`."""
