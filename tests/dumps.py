"""Tiny MediaWiki dumps, laid out as Wikimedia writes them."""

import bz2
import gzip
import re
from pathlib import Path
from xml.sax.saxutils import escape, quoteattr

HEADER = """\
<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/" version="0.11" xml:lang="{lang}">
  <siteinfo>
    <sitename>Wikipedia</sitename>
    <dbname>{lang}wiki</dbname>
    <base>https://{lang}.wikipedia.org/wiki/Main_Page</base>
    <case>{case}</case>
    <namespaces>
      <namespace key="0" />
      <namespace key="1">Talk</namespace>
      <namespace key="4">Wikipedia</namespace>
      <namespace key="10">Template</namespace>
      <namespace key="14">{category}</namespace>
    </namespaces>
  </siteinfo>
"""
PAGE = """\
  <page>
    <title>{title}</title>
    <ns>{namespace}</ns>
    <id>{id}</id>{redirect}
    <revision>
      <id>9{id}</id>
      <parentid>8{id}</parentid>
      <text xml:space="preserve">{text}</text>
    </revision>
  </page>
"""


def dump_parts(pages, lang="en", category="Category", case="first-letter", first_id=1):
    """The header, each page and the footer. `pages` maps titles to wikitext; ids count up in its order."""
    namespaces = {"Talk": 1, "Wikipedia": 4, "Template": 10, category: 14}
    parts = [HEADER.format(lang=lang, category=category, case=case)]
    for page_id, (title, text) in enumerate(pages.items(), first_id):
        target = re.match(r"#\w+ \[\[([^#\]]+)", text)
        redirect = f"\n    <redirect title={quoteattr(target[1])} />" if target else ""
        namespace = namespaces.get(title.partition(":")[0], 0) if ":" in title else 0
        parts.append(
            PAGE.format(
                title=escape(title), namespace=namespace, id=page_id, redirect=redirect, text=escape(text)
            )
        )
    return [part.encode() for part in [*parts, "</mediawiki>\n"]]


def write_dump(path, pages, **options):
    """Write a dump and return its path: multistream for `.bz2`, gzip for `.gz`, else plain."""
    path, parts = Path(path), dump_parts(pages, **options)
    if path.suffix == ".bz2":
        path.write_bytes(b"".join(map(bz2.compress, parts)))
    else:
        path.write_bytes((gzip.compress if path.suffix == ".gz" else bytes)(b"".join(parts)))
    return path
