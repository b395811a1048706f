import logging
import threading

import polars as pl
import pytest
from playwright.sync_api import expect

import tagsense
from tagsense.base.progress import track
from tagsense.server import guards
from tagsense.server.workbench.jobs import Jobs
from tagsense.server.workbench.routes import create_workbench
from tests import corpus
from tests.waiting import wait_until

POSTS = "who;note;body\nana;first of all;green tea at noon #tea\nbo;second;more green tea #tea #noon\n"
expect.set_options(timeout=60_000)


@pytest.fixture
def bench(serving, tmp_path, caplog):
    caplog.set_level(logging.INFO, "tagsense")  # as the command does
    with serving(create_workbench(tmp_path / "work")) as client:
        yield client


def upload(client, name, content):
    return client.put("/workbench/uploads", params={"name": name}, content=content).json()["name"]


def act(client, action, **given):
    job = client.post(f"/workbench/actions/{action}", json=given).raise_for_status().json()
    wait_until(lambda: client.get(f"/workbench/jobs/{job['id']}").json()["state"] != "running")
    return client.get(f"/workbench/jobs/{job['id']}").json()


def test_an_upload_stays_in_the_folder_and_replaces_nothing(bench, tmp_path):
    names = [upload(bench, name, text) for name, text in [("a.csv", "1"), ("a.csv", "1"), ("a.csv", "2")]]
    assert names == ["a.csv", "a.csv", "a (2).csv"]
    assert upload(bench, "../../b*.csv", "3") == "_._.._b_.csv"
    assert {path.parent for path in tmp_path.rglob("*") if path.is_file()} == {tmp_path / "work" / "uploads"}


@pytest.mark.parametrize("name", ["../outside.csv", "*.csv", "..", "a\\b"])
def test_no_action_names_a_file_outside(bench, tmp_path, name):
    (tmp_path / "work").mkdir()
    (tmp_path / "work" / "outside.csv").write_text(POSTS)
    assert "cannot be a name" in act(bench, "preview", files=[name], reading={})["error"]
    assert "cannot be a name" in act(bench, "analyze", files=[], reading={}, name=name)["error"]


@pytest.mark.parametrize(
    "headers", [{"origin": "http://other.example"}, {"origin": "null"}, {"sec-fetch-site": "same-site"}]
)
def test_another_origin_is_refused(bench, tmp_path, headers):
    assert bench.put("/workbench/uploads?name=a.csv", content="1", headers=headers).status_code == 403
    assert bench.get("/workbench", headers=headers).status_code == 403
    assert not (tmp_path / "work").exists()


def test_an_oversized_upload_is_refused_and_leaves_nothing(bench, tmp_path, monkeypatch):
    monkeypatch.setattr(guards, "MAX_UPLOAD_BYTES", 10)
    for content in (b"x" * 11, iter([b"x" * 6] * 2)):
        assert bench.put("/workbench/uploads?name=a.csv", content=content).status_code == 413
    assert not list(tmp_path.glob("work/uploads/*"))


def test_a_problem_names_the_pages_menu_and_no_path(bench):
    files = [upload(bench, "odd.csv", "b,c\n" + "first note #tea here,other remark #coffee there\n" * 9)]
    problem = act(bench, "preview", files=files, reading={})["result"]["problem"]
    assert problem.startswith("odd.csv: ")
    assert problem.endswith("choose with the Text menu among b, c")


def test_work_survives_a_restart_and_other_hosts_may_only_look(bench, serving, tmp_path):
    files = [upload(bench, "posts.csv", POSTS)]
    assert act(bench, "analyze", files=files, reading={"text_column": "body"}, name="tea")["state"] == "done"
    assert "choose another name" in act(bench, "analyze", files=files, reading={}, name="tea")["error"]
    with serving(create_workbench(tmp_path / "work", hosts=["tags.example"])) as shared:
        assert shared.get("/workbench").json()["analyses"] == ["tea"]
        assert shared.get("/analyses/tea/api/explain?tag=tea").json()["posts"] == 2
        assert (
            shared.post("/workbench/actions/explore", json={"name": "tea", "by": "note"}).status_code == 403
        )
        assert shared.put("/workbench/uploads?name=b.csv", content="1").status_code == 403
        assert shared.post("/workbench/actions/add", json={}).status_code == 403


@pytest.mark.slow
def test_downloads_lack_the_hashtags_of_non_public_posts_but_not_an_authors_own(bench):
    posts = "author,text,visibility\nquillon,Soup #soup #quillon,public\nquillon,Ill #soup #zoster,private\n"
    assert act(bench, "analyze", files=[upload(bench, "a.csv", posts)], reading={}, name="a")["result"]
    assert {row["hashtag"] for row in act(bench, "topics", name="a")["result"]["rows"]} == {"soup", "quillon"}
    for table in ("definitions", "topics", "clusters"):
        job = act(bench, "download", name="a", table=table, ending="csv")
        text = bench.get(f"/workbench/downloads/{job['result']['file']}").text
        assert ("\nquillon," in text, "zoster" in text) == (True, False)
        assert "Downloads leave out 1 hashtag" in job["messages"][-1]


def test_a_cancelled_job_stops_at_its_next_step():
    jobs, started, go_on, done = Jobs(), threading.Event(), threading.Event(), []

    def work():
        for item in track(range(3), "Counting", 3):
            done.append(item)
            started.set()
            go_on.wait(60)

    job = jobs.start("count", work)
    started.wait(60)
    job.cancelling = True
    go_on.set()
    wait_until(lambda: job.state != "running")
    assert (job.state, job.step, done) == ("cancelled", "Counting", [0])


def downloaded(page, control):
    with page.expect_download(timeout=60_000) as download:
        control.click()
    return download.value.path()


@pytest.mark.slow
def test_from_an_export_to_a_figure_in_the_browser(bench, visit, tmp_path):
    page = visit(str(bench.base_url))
    expect(page.get_by_text(str(tmp_path / "work"))).to_be_visible()
    western = {"name": "old.csv", "mimeType": "text/csv", "buffer": "text\nUn café #été\n".encode("cp1252")}
    page.get_by_label("Drop an export here").set_input_files(western)
    expect(page.get_by_role("heading", name="Check the columns")).to_be_focused()
    expect(page.locator("#status")).to_contain_text("was read as cp1252")
    page.go_back()
    page.get_by_label("Drop an export here").set_input_files(corpus.EXAMPLES / "posts.csv")
    expect(page.locator("tbody tr").first).to_contain_text("wren_simmers")
    page.locator("#author_column").select_option("country")
    expect(page.locator("tbody tr").first).not_to_contain_text("wren_simmers")
    page.locator("#author_column").select_option("")
    expect(page.locator("tbody tr").first).to_contain_text("wren_simmers")
    page.get_by_label("Name of the analysis").press("Enter")
    expect(page.frame_locator("iframe").locator("canvas").first).to_be_visible()

    page.get_by_label("Groups to compare").select_option("country")
    expect(page.frame_locator("iframe").locator("#sheet")).to_contain_text("UK")
    page.frame_locator("iframe").get_by_label("Switch between light and dark").click()
    expect(page.locator("html")).to_have_class("dark")

    page.get_by_role("link", name="Topics").click()
    page.locator("#topic-names").fill("sport, food.")
    page.keyboard.press("Enter")
    expect(page.get_by_label("Topic of #nba", exact=True).locator("option")).to_have_count(3)
    expect(page.get_by_label("Topic of #vegan", exact=True)).to_have_value("food")
    page.get_by_label("Topic of #mentalhealth", exact=True).select_option("sport")
    page.get_by_label("Topic of #vegan", exact=True).select_option("none")
    expect(page.get_by_text("your choice")).to_have_count(2)

    page.get_by_role("link", name="Downloads").click()
    topics = pl.read_csv(downloaded(page, page.get_by_label("Topics of hashtags as CSV")))
    assert dict(topics.select("hashtag", "topic").rows())["mentalhealth"] == "sport"
    assert b'"quotes":false' in downloaded(page, page.get_by_label("without quotes as HTML")).read_bytes()
    assert b"holds 991 posts" in downloaded(page, page.get_by_label("Methods as TXT")).read_bytes()
    assert "UK" in pl.read_csv(downloaded(page, page.get_by_label("Contrast as CSV")))["group"]
    assert b"<svg" in downloaded(page, page.get_by_label("Trends as SVG")).read_bytes()

    page.get_by_role("link", name="Add posts").click()
    more = {"name": "<b>more.txt", "mimeType": "text/plain", "buffer": b"one more loaf #bread\n"}
    page.get_by_label("Drop a newer export").set_input_files(more)
    page.get_by_role("button", name="Add these posts").click()
    expect(page.locator("#status")).to_contain_text("Added 1 new post")


@pytest.mark.slow
def test_a_reloaded_page_takes_up_its_job(bench, visit, monkeypatch):
    go_on, analyze = threading.Event(), tagsense.analyze

    def held(*given, **options):
        for _ in track(range(6000), "Holding", 6000):
            go_on.wait(0.01)
        return analyze(*given, **options)

    def start_and_reload():
        page.get_by_label("Drop an export here").set_input_files(corpus.EXAMPLES / "posts.csv")
        page.get_by_role("button", name="Analyse").click()
        expect(page.locator("#status")).to_contain_text("Holding")
        page.reload()
        expect(page.locator("#status")).to_contain_text("Holding")

    monkeypatch.setattr(tagsense, "analyze", held)
    page = visit(str(bench.base_url))
    start_and_reload()
    page.get_by_role("link", name="Bilingual desk").click()  # its own job waits, under its own bar
    expect(page.locator("#status")).to_contain_text("Waiting")
    page.locator("#status > div", has_text="Holding").get_by_role("button", name="Cancel").click()
    expect(page.locator("#status")).to_contain_text("Cancelled")
    page.get_by_role("link", name="Analyse posts").click()
    start_and_reload()
    go_on.set()
    expect(page.frame_locator("iframe").locator("canvas").first).to_be_visible()


@pytest.mark.slow
def test_the_desk_in_the_browser(bench, visit):
    page = visit(f"{bench.base_url}#desk")
    for lang, name in (("en", "English"), ("fr", "French")):
        page.get_by_label(f"The feed in {name}").set_input_files(corpus.EXAMPLES / f"feed.{lang}.csv")
        expect(page.get_by_text(f"feed.{lang}.csv", exact=True)).to_be_visible()
    expect(page.get_by_label("Counterpart of #stanleycup")).to_have_value("#CoupeStanley")
    page.get_by_label("Counterpart of #stanleycup").fill("#LaCoupe")
    page.keyboard.press("Enter")
    expect(page.locator("tr", has=page.get_by_label("Counterpart of #stanleycup"))).to_contain_text("100%")
    expect(page.get_by_label("Counterpart of #stanleycup")).to_be_focused()
    page.get_by_label("New hashtag").fill("@CityHall")
    page.get_by_label("Its counterpart").fill("@Mairie")
    page.keyboard.press("Enter")
    expect(page.get_by_label("Counterpart of @cityhall")).to_have_value("@Mairie")

    drafts = "English,French\nThanks,Merci\n"
    drafts += "We won the #StanleyCup for $500,Nous avons gagné la #CoupeStanley pour 900 $\n"
    page.get_by_label("Check a sheet").set_input_files(
        {"name": "week.csv", "mimeType": "text/csv", "buffer": drafts.encode()}
    )
    expect(page.get_by_text("2 rows, 1 with findings")).to_be_in_viewport()
    expect(page.locator(".stacked tbody tr").first).to_contain_text("$500 became 900 $")
    sheet = pl.read_excel(downloaded(page, page.get_by_text("Download the sheet")).read_bytes())
    assert sheet["corrected"][1] == "Nous avons gagné la #LaCoupe pour 500 $"

    page.get_by_label("Check a sheet").set_input_files(
        {"name": "no.csv", "mimeType": "text/csv", "buffer": b""}
    )
    expect(page.get_by_role("alert")).to_contain_text("no.csv is empty")
