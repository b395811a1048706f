"""The commands, by job. Each module has a Typer `app`, which `cli.main` finds."""
