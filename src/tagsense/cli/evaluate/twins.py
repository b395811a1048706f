"""`tagsense evaluate twins`."""

from typing import Annotated

import typer

from tagsense.cli.analyses import Seed
from tagsense.cli.commands.analyze import EncoderName
from tagsense.cli.options import Format, Output, PostsArgument, Reading, option_groups
from tagsense.cli.output import show

app = typer.Typer()


@app.command()
@option_groups
def twins(
    paths: PostsArgument,
    draws: Annotated[int, typer.Option(metavar="N", help="How many times to repeat the test.")] = 3,
    encoder: EncoderName = None,
    lang: Annotated[str | None, typer.Option(metavar="L", help="The language of every post.")] = None,
    seed: Seed = 0,
    format: Format = None,
    output: Output = None,
    *,
    reading: Reading,
) -> None:
    """Score the default measure beside TF-IDF on your own posts, with no labels.

    Hashtags get a meaningless second name in a few of one author's posts. mrr is the mean reciprocal rank of
    the real hashtag among its twin's neighbours: 1 if it always comes first.

    Example: tagsense evaluate twins examples/posts.csv
    """
    from tagsense.evaluation.twins import evaluate_twins

    show(
        evaluate_twins(paths, draws=draws, encoder=encoder, lang=lang, seed=seed, **vars(reading)),
        format,
        output,
    )
