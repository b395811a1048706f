import gzip
import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tagsense.base import http
from tagsense.base.errors import TagsenseError
from tagsense.kb.installed import find_kb, installed_for
from tagsense.kb.wikipedia.install import install_kb
from tests.dumps import write_dump

PROPS = b"INSERT INTO `page_props` VALUES (1,'wikibase_item','Q6097',NULL);"
NAME = "frwiki-20270101-pages-articles-multistream.xml.bz2"


class Handler(BaseHTTPRequestHandler):
    """Serves `server.files` with listings and ranges. Each dump request takes the next of `server.faults`."""

    def do_GET(self):
        server, status, headers = self.server, 200, {}
        server.requests.append((self.path, self.headers))
        body = server.files.get(self.path)
        if self.path.endswith("/") and server.lists:
            below = {
                name[len(self.path) :].split("/")[0] for name in server.files if name.startswith(self.path)
            }
            body = "".join(f'<a href="{name}/">{name}/</a>' for name in below).encode() or None
        fault = server.faults.pop(0) if server.faults and self.path.endswith(".bz2") else None
        if body is None:
            status, body = 404, b""
        elif isinstance(fault, int):
            status, body, headers = fault, b"", {"Retry-After": "7"}
        elif "Range" in self.headers and fault != "whole":
            body = body[int(self.headers["Range"][6:-1]) :]
            status = 206 if body else 416
        self.send_response(status)
        for name, value in {**headers, "Content-Length": len(body)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body[:50] if fault == "drop" else body)

    def do_HEAD(self):
        self.send_response(200)
        self.send_header("Content-Length", len(self.server.files[self.path]))
        self.end_headers()

    def log_message(self, *_):
        pass


class Mirror(ThreadingHTTPServer):
    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), Handler)
        self.address, self.folder = f"http://127.0.0.1:{self.server_port}", folder
        self.files, self.faults, self.requests, self.waits, self.lists = {}, [], [], [], True

    def dump(self, *titles, lang="fr"):
        return write_dump(self.folder / "dump.bz2", dict.fromkeys(titles, ""), lang=lang).read_bytes()

    def publish(self, day, data, status="done", wiki="frwiki", checksum=True, props=None):
        name = f"{wiki}-{day}-pages-articles-multistream.xml.bz2"
        files = {name: {"size": len(data), "sha1": hashlib.sha1(data).hexdigest()}}
        if not checksum:
            del files[name]["sha1"]
        files[name.replace(".xml", "-index.txt")] = {"size": 1, "sha1": "0" * 40}
        jobs = {"articlesmultistreamdump": {"status": status, "files": files}}
        if props:
            table, sql = f"{wiki}-{day}-page_props.sql.gz", gzip.compress(props)
            listed = {table: {"size": len(sql), "md5": hashlib.md5(sql).hexdigest()}}
            jobs["pagepropstable"] = {"status": "done", "files": listed}
            self.files[f"/{wiki}/{day}/{table}"] = sql
        self.files[f"/{wiki}/{day}/dumpstatus.json"] = json.dumps({"jobs": jobs}).encode()
        self.files[f"/{wiki}/{day}/{name}"] = data

    def install(self, wiki="fr", **options):
        return install_kb(wiki, mirror=self.address, **options)

    def ranges(self):
        return [headers["Range"] for path, headers in self.requests if path.endswith(".bz2")]


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    monkeypatch.setenv("TAGSENSE_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with Mirror(tmp_path) as server:
        monkeypatch.setattr(http, "sleep", server.waits.append)
        server.publish("20270101", server.dump("Thé"))
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def test_install_takes_the_newest_finished_dump(cli, mirror, tmp_path):
    mirror.publish("20261220", mirror.dump("Vieux"))
    mirror.publish("20270120", b"", status="in-progress")
    assert "kb install" in cli("kb", "list").err
    assert cli("kb", "install", "fr", "--mirror", mirror.address, "--contact", "me@example.org").status == 0
    listed = json.loads(cli("kb", "list", "--format", "jsonl").out)
    assert [listed[field] for field in ("name", "lang", "dump_date", "entities")] == [
        "fr",
        "fr",
        "2027-01-01",
        1,
    ]
    assert find_kb("frwiki").titles[0] == installed_for("fr-CA").titles[0] == "Thé"
    assert installed_for("en") is None
    assert all(headers["User-Agent"].startswith("tagsense/") for _, headers in mirror.requests)
    assert mirror.requests[0][1]["User-Agent"].endswith(" (me@example.org)")
    assert not list((tmp_path / "home").rglob("*.bz2*"))


@pytest.mark.parametrize("day", ["20261220", "2026-12-20"])
def test_a_date_picks_its_dump(mirror, day):
    mirror.publish("20261220", mirror.dump("Vieux"))
    assert mirror.install(date=day).titles[0] == "Vieux"


def test_the_successor_layout_with_shards(cli, mirror):
    folder = "/other/mediawiki_content_current/frwiki/2027-02-01/xml/bzip2"
    shards = {f"frwiki-2027-02-01-p{page}p{page}.xml.bz2": mirror.dump(f"P{page}") for page in (1, 2)}
    sums = "".join(f"{hashlib.sha256(data).hexdigest()}  {name}\n" for name, data in shards.items())
    mirror.files |= {
        f"{folder}/{name}": data for name, data in (shards | {"SHA256SUMS": sums.encode()}).items()
    }
    assert mirror.install().titles[0] == "Thé"  # the classic dump is far smaller
    mirror.publish("20270101", b"", status="in-progress", props=PROPS)
    result = cli("kb", "install", "fr", "--mirror", mirror.address)
    assert "and 2 more (1 MB; the build needs about 1 MB of disk)" in result.err
    kb = find_kb("fr")
    assert (len(kb), kb.about["dump_date"], kb.find_wikidata("Q6097")) == (2, "2027-02-01", 0)


def test_page_props_come_with_the_dump(mirror):
    mirror.publish("20270101", mirror.dump("Thé"), props=PROPS)
    assert mirror.install().describe([0])["wikidata"].to_list() == ["Q6097"]


def test_a_dump_without_checksums_comes_last(mirror, caplog):
    mirror.publish("20270120", mirror.dump("Neuf"), checksum=False)
    assert mirror.install().titles[0] == "Thé"
    assert mirror.install(date="20270120").titles[0] == "Neuf"
    assert "no published checksum" in caplog.text


def test_a_language_finds_its_wikipedia(mirror):
    for wiki, lang in (("nowiki", "nb"), ("hrwiki", "hr"), ("bswiki", "bs")):
        mirror.publish("20270101", mirror.dump(wiki, *"AB"[: lang == "bs"], lang=lang), wiki=wiki)
        mirror.install(lang)
    assert [installed_for(lang).about["installed_as"] for lang in ("no", "hr", "sh")] == ["no", "hr", "bs"]


def test_a_mirror_without_listings_has_latest(mirror):
    mirror.lists, data = False, mirror.dump("Dernier")
    mirror.files["/frwiki/latest/frwiki-latest-sha1sums.txt"] = (
        f"{hashlib.sha1(data).hexdigest()}  {NAME}".encode()
    )
    mirror.files["/frwiki/latest/" + NAME.replace("20270101", "latest")] = data
    assert mirror.install().titles[0] == "Dernier"


def test_it_waits_as_told_and_resumes(mirror):
    mirror.faults = [429, "drop", "drop"]
    assert len(mirror.install()) == 1
    assert (mirror.waits, mirror.ranges()) == ([7, 1, 1], [None, None, "bytes=50-", "bytes=100-"])


def test_a_server_that_ignores_ranges(mirror):
    mirror.faults = ["drop", "whole"]
    assert len(mirror.install()) == 1


def test_a_second_run_goes_on_where_the_first_gave_up(mirror):
    mirror.faults = ["drop", *[503] * 5]
    with pytest.raises(TagsenseError, match="503"):
        mirror.install()
    assert installed_for("fr") is None
    mirror.install(keep_dump=True)
    mirror.install()
    assert mirror.ranges() == [None] + ["bytes=50-"] * 6


def test_a_bad_start_is_downloaded_again(mirror, tmp_path):
    folder = tmp_path / "home" / "downloads" / "fr"
    folder.mkdir(parents=True)
    (folder / f"{NAME}.part").write_bytes(b"x" * 5000)
    assert len(mirror.install()) == 1


def test_a_wrong_checksum_leaves_what_was_installed(mirror):
    mirror.install()
    path = f"/frwiki/20270101/{NAME}"
    mirror.files[path] = mirror.files[path][:-1] + b"?"
    with pytest.raises(TagsenseError, match="checksum"):
        mirror.install()
    assert len(find_kb("fr")) == 1


def test_the_largest_wikipedia_of_a_language_is_used(mirror):
    mirror.publish("20270101", mirror.dump("A", lang="simple"), wiki="simplewiki")
    mirror.publish("20270101", mirror.dump("A", "B", lang="en"), wiki="enwiki")
    mirror.install("simple")
    assert len(installed_for("en")) == 1
    mirror.install("en")
    assert len(installed_for("en")) == 2


def test_a_damaged_installation_names_the_command_that_repairs_it(mirror):
    mirror.install().files.path("page_ids.npy").unlink()
    with pytest.raises(TagsenseError, match=r"page_ids\.npy is missing: run tagsense kb install fr$"):
        find_kb("fr")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"wiki": "xx"}, "no finished dump of xxwiki"),
        ({"date": "20200101"}, "no finished dump of frwiki from 2020-01-01"),
        ({"date": "1/2/2027"}, "the date must be like"),
        ({"wiki": "../fr"}, "not the name of a Wikipedia"),
    ],
)
def test_mistakes_are_named(mirror, options, message):
    with pytest.raises(TagsenseError, match=message):
        mirror.install(**options)
