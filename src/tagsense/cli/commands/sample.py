"""`tagsense sample`: sheets for judges."""

from typing import Annotated

import typer

from tagsense.cli.analysis_options import Folder, Seed, open_analysis, read_tags
from tagsense.cli.options import Encoding, Format, Output, TagsFile
from tagsense.cli.output import show

app = typer.Typer()
group = typer.Typer(
    help="Draw sheets for judges to fill in, which evaluate reads back.", no_args_is_help=True
)
app.add_typer(group, name="sample")

MinPosts = Annotated[int, typer.Option(metavar="N", help="The least posts of a candidate hashtag.")]
MinEntities = Annotated[int, typer.Option(metavar="N", help="Its least distinct entities.")]
Judges = Annotated[int, typer.Option(metavar="N", min=1, help="How many empty columns to add.")]


@group.command()
def tags(
    folder: Folder,
    n: Annotated[int, typer.Option("-n", metavar="N", min=1, help="How many hashtags.")] = 500,
    min_posts: MinPosts = 100,
    min_entities: MinEntities = 20,
    judges: Judges = 3,
    seed: Seed = 0,
    format: Format = None,
    output: Output = None,
) -> None:
    """Draw hashtags to be given topics.

    Example: tagsense sample tags demo --min-posts 5 --min-entities 5 -o tags.xlsx
    """
    from tagsense.evaluation.sampling import sample_tags

    analysis = open_analysis(folder)
    show(
        sample_tags(analysis, n, min_posts=min_posts, min_entities=min_entities, judges=judges, seed=seed),
        format,
        output,
    )


@group.command()
def pairs(
    folder: Folder,
    n: Annotated[int, typer.Option("-n", metavar="N", min=1, help="How many pairs from each band.")] = 250,
    tags: TagsFile = None,
    min_posts: MinPosts = 100,
    min_entities: MinEntities = 20,
    judges: Judges = 3,
    seed: Seed = 0,
    encoding: Encoding = None,
    format: Format = None,
    output: Output = None,
) -> None:
    """Draw pairs of hashtags that are often, once or never posted together.

    Example: tagsense sample pairs demo --min-posts 5 --min-entities 5 -o pairs.csv
    """
    from tagsense.evaluation.sampling import sample_pairs

    sheet = sample_pairs(
        open_analysis(folder),
        n,
        tags=read_tags(tags, encoding),
        min_posts=min_posts,
        min_entities=min_entities,
        judges=judges,
        seed=seed,
    )
    show(sheet, format, output)
