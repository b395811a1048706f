"""The page, in a real browser."""

import csv
import re

import polars as pl
import pytest
from fastapi import FastAPI
from playwright.sync_api import expect

import tagsense
from tagsense.server.app import create_app
from tagsense.views.map import atlas

pytestmark = pytest.mark.slow
expect.set_options(timeout=10_000)


@pytest.fixture(scope="module")
def report(example, tmp_path_factory):
    return example.report(tmp_path_factory.mktemp("page") / "report.html").as_uri()


def title(page):
    return page.locator("h1:visible")


def section(page, name):
    return page.locator("section").filter(has=page.locator("h2", has_text=name))


def test_search_by_keyboard_opens_a_card_that_agrees_with_the_library(visit, report, example):
    page = visit(report)
    page.keyboard.press("/")
    page.keyboard.type("#Nb")
    expect(page.get_by_role("option").locator("bdi")).to_have_text(["#NBA", "#NBAFinals"])
    for key in ("ArrowDown", "ArrowUp", "Enter"):
        page.keyboard.press(key)
    expect(title(page)).to_have_text("#NBA")
    expect(title(page)).to_be_focused()
    assert page.url.endswith("#tag=nba")
    explanation = example.explain("nba")
    nearest = section(page, "Nearest").locator("bdi").all_text_contents()
    assert [tag[1:].lower() for tag in nearest] == example.related("nba")["hashtag"].to_list()
    assert page.locator(".entities .title").all_text_contents() == [
        each.title for each in explanation.entities
    ]
    assert page.locator("blockquote").all_text_contents() == explanation.typical_posts
    page.keyboard.press("Escape")
    expect(title(page)).to_have_text("What the hashtags mean")
    page.go_back()
    expect(title(page)).to_have_text("#NBA")


def test_search_forgives_punctuation_accents_and_typing(visit, tmp_path):
    posts = ["#covid19 #tcot", "#Obamacare #Été", "#الأردن #مدرسة"]
    page = visit(tagsense.analyze(posts, kb="posts", lang="en").report(tmp_path / "r.html").as_uri())
    typed = {
        "covid-19": "covid19",
        "#tcot,": "tcot",
        "obamacre": "Obamacare",
        "ete": "Été",
        "الاردن": "الأردن",
    }
    for text, found in typed.items():
        page.get_by_role("combobox").fill(text)
        expect(page.get_by_role("option").locator("bdi")).to_have_text([f"#{found}"])
    page.get_by_role("combobox").fill("zebra")
    expect(page.get_by_role("status")).to_have_text("No hashtag matches.")


def test_back_and_links_keep_the_colouring_zoom_and_scroll(visit, report):
    page = visit(f"{report}#tag=nba", permissions=["clipboard-read", "clipboard-write"])
    canvas, pressed = page.locator("#canvas"), page.locator("#legend [aria-pressed=true]")
    page.get_by_role("button", name="Clusters").click()
    canvas.press("0")
    canvas.press("+")
    page.get_by_role("button", name="Copy link").click()
    expect(page.locator(".toolbar")).to_contain_text("Copied")
    link = page.evaluate("navigator.clipboard.readText()")
    assert link.startswith("report.html#tag=nba&colour=cluster&view=")
    page.locator("#panel").evaluate("panel => panel.scrollTop = 150")
    section(page, "Nearest").locator("a").first.click()
    expect(title(page)).not_to_have_text("#NBA")
    expect(pressed).to_have_text("Clusters")
    page.go_back()
    expect(canvas).to_have_attribute("data-zoom", "1.40")
    expect(page.locator("#panel")).to_have_js_property("scrollTop", 150)

    page = visit(report)
    page.get_by_role("combobox").fill(link)
    page.keyboard.press("Enter")
    expect(title(page)).to_have_text("#NBA")
    expect(page.locator("#canvas")).to_have_attribute("data-zoom", "1.40")
    expect(page.locator("#legend [aria-pressed=true]")).to_have_text("Clusters")


def test_a_lit_group_outlasts_a_stray_click_and_stays_in_view(visit, report):
    page = visit(f"{report}#topic=food")
    canvas = page.locator("#canvas")
    page.get_by_role("button", name="whole map").click()
    canvas.click(position={"x": 3, "y": 3})
    for _ in range(3):
        page.get_by_role("button", name="Zoom in").click()
    expect(canvas).to_have_attribute("data-zoom", "8.00")
    expect(title(page)).to_have_text("Food")
    canvas.press("Enter")  # opens the hashtag in the middle
    expect(page.locator("#panel .chip").first).to_contain_text("Food")
    canvas.press("0")
    canvas.dblclick(position={"x": 3, "y": 3})
    expect(canvas).to_have_attribute("data-zoom", "2.00")


def test_trends_draw_and_download_the_chosen_hashtags(visit, report, example):
    page = visit(f"{report}#tag=nba")
    page.get_by_role("link", name="Compare with others").click()
    page.get_by_label("Add a hashtag").fill("nfl")
    page.keyboard.press("Enter")
    expect(page.locator(".picker .chip bdi")).to_have_text(["#NBA", "#NFL"])
    page.locator(".plot").press("ArrowRight")
    expect(page.locator("figcaption")).to_contain_text("#NFL")
    with page.expect_download() as download:
        page.get_by_role("button", name="CSV", exact=True).click()
    table = pl.read_csv(download.value.path())
    assert table["#NFL"].sum() == example.explain("nfl").posts
    with page.expect_download() as download:
        page.get_by_role("button", name="PNG").click()
    assert download.value.path().read_bytes().startswith(b"\x89PNG")
    page.get_by_role("button", name="Topics").click()
    page.locator(".chip[aria-pressed=false]").first.click()
    page.reload()
    expect(page.locator(".chip[aria-pressed=true]")).to_have_count(5)


def test_a_card_opens_with_the_definition_and_has_the_senses_of_explain(visit, report, example):
    page = visit(f"{report}#tag=apple")
    senses = example.explain("apple").senses
    assert len(senses) == 2
    expect(page.locator(".sense strong")).to_have_text([sense.name for sense in senses])
    defined = example.define().drop_nulls("meaning").row(0, named=True)
    page.goto(f"{report}#tag={defined['hashtag']}")
    expect(page.locator("h1 + .definition bdi")).to_have_text(defined["meaning"])


def test_bursts_and_groups_lead_to_cards(visit, example, tmp_path):
    page = visit(example.report(tmp_path / "r.html", by="country").as_uri())
    page.get_by_role("link", name="Trends").click()
    page.locator("tbody a").first.click()
    expect(page.locator(".bursts").first).to_contain_text(f"{example.bursts()['posts'][0]} posts")
    page.get_by_role("link", name="Groups").click()
    page.locator(".contrast a").first.click()
    expect(page).to_have_url(re.compile(f"#tag={example.contrast('country')['hashtag'][0]}$"))


def test_the_map_zooms_pans_and_opens_what_is_clicked(visit, report):
    page = visit(f"{report}#tag=sourdough")
    canvas = page.locator("#canvas")
    expect(title(page)).to_have_text("#sourdough")
    canvas.click()  # the open tag is at the centre
    box = canvas.bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    page.mouse.down()
    page.mouse.move(x + 80, y + 50, steps=3)
    page.mouse.up()
    page.mouse.move(x + 81, y + 50)
    expect(page.locator("#tooltip")).to_contain_text("#sourdough")
    canvas.press("0")
    canvas.press("+")
    expect(canvas).to_have_attribute("data-zoom", "1.40")
    for key in ("ArrowUp", "ArrowUp", "Enter"):
        canvas.press(key)
    expect(title(page)).not_to_have_text("#sourdough")
    assert "#tag=" in page.url


def test_lists_sort_and_download_as_text(visit, example, tmp_path):
    page = visit(example.report(tmp_path / "r.html", topics=["=food", "sport", "music"], k=5).as_uri())
    page.get_by_role("link", name="Clusters", exact=True).click()
    page.get_by_role("button", name="Hashtags", exact=True).click()
    sizes = [int(cell) for cell in page.locator("td:nth-child(3)").all_text_contents()]
    assert sizes == sorted(example.cluster(5)["cluster"].value_counts()["count"], reverse=True)
    page.get_by_role("button", name="Hashtags").filter(has_not_text="CSV").click()
    page.reload()
    expect(page.locator("td:nth-child(3)")).to_have_text([str(size) for size in sizes[::-1]])
    with page.expect_download() as download:
        page.get_by_role("button", name="Download hashtags").click()
    with download.value.path().open(encoding="utf-8-sig", newline="") as file:
        rows = {row["hashtag"]: row for row in csv.DictReader(file)}
    assert (len(rows), rows["sourdough"]["topic"]) == (len(example.hashtags), "'=food")
    page.locator("a.named").first.click()
    expect(page.locator("#panel tbody tr")).to_have_count(sizes[-1])
    with page.expect_download() as download:
        page.get_by_role("button", name="Download CSV").click()
    first_word = re.match(r"\w+", title(page).text_content())[0].lower()
    assert download.value.suggested_filename.startswith(f"cluster-{first_word}")


def test_a_phone_in_the_dark_needs_no_sideways_scrolling(visit, report):
    page = visit(report, viewport={"width": 340, "height": 700}, color_scheme="dark", has_touch=True)
    views = {
        "tag=nba": "#NBA",
        "clusters": "Clusters",
        "topics": "Topics",
        "trends": "Trends",
        "corpus": "The corpus",
    }
    for address, heading in views.items():
        page.goto(f"{report}#{address}")
        expect(title(page)).to_have_text(heading)
        assert page.evaluate("document.documentElement.scrollWidth") == 340
        controls = page.locator("button:visible, a.chip, nav a:visible, td > a, #legend a:visible")
        assert min(controls.evaluate_all("all => all.map((each) => each.offsetHeight)")) >= 44
    expect(page.locator("#sheet figure")).to_have_count(7)
    expect(page.locator("body")).to_have_css("color-scheme", "dark")
    page.get_by_role("button", name="light and dark").tap()
    page.reload()
    expect(page.locator("body")).to_have_css("color-scheme", "light")


def test_the_graph_is_drawn_with_its_weights_and_entities_link_out(visit, tiny, tmp_path):
    page = visit(tiny.report(tmp_path / "r.html").as_uri() + "#tag=%23BAND")
    expect(page.locator(".graph .weight")).to_have_text(["1.00"])
    expect(page.locator(".graph .uses.own")).to_have_text(
        ["#band and Viola: 3 posts", "#band and Oboe: 2 posts"]
    )
    expect(page.get_by_role("link", name="Oboe", exact=True)).to_have_attribute(
        "href", "https://en.wikipedia.org/wiki/Oboe"
    )
    expect(page.locator(".entities")).to_contain_text("An oboe is a woodwind.")
    expect(section(page, "Use over time")).to_have_count(0)


def test_markup_stays_text_and_odd_tags_open(visit, personal, markup, tmp_path):
    address = personal.report(tmp_path / "r.html").as_uri()
    page = visit(f"{address}#tag=storm")
    expect(page.locator("blockquote", has_text="Rain")).to_have_count(1)
    assert markup in page.locator("blockquote", has_text="Rain").text_content()
    for tag, heading in {
        "__proto__": "#__proto__",
        "%C3%A9t%C3%A9": "#Été",
        "<img src=x>": "#<img src=x>",
    }.items():
        page.goto(f"{address}#tag={tag}")
        expect(title(page)).to_have_text(heading)
    assert page.locator("img").count() == 0


def test_one_post_is_enough(visit, tmp_path):
    address = tagsense.analyze(["alone #only"], kb="posts").report(tmp_path / "r.html").as_uri()
    page = visit(address)
    for view, heading in {"tag=only": "#only", "clusters": "Clusters", "corpus": "The corpus"}.items():
        page.goto(f"{address}#{view}")
        expect(title(page)).to_have_text(heading)


def test_a_page_with_every_hashtag_withheld_says_so(visit, tmp_path):
    posts = pl.DataFrame({"text": ["rain #QuillonArt"], "author": "quillonart", "created_at": "2026-03-01"})
    address = tagsense.analyze(posts, kb="posts", lang="en").report(tmp_path / "r.html").as_uri()
    page = visit(address)
    expect(page.locator("#panel")).to_contain_text("Left out for privacy: 1 hashtag")
    for view in ("Topics", "Trends"):
        page.get_by_role("link", name=view).click()
        expect(title(page)).to_have_text(view)


def test_in_a_notebook_links_stay_in_the_frame(visit, tiny, tmp_path):
    notebook = tmp_path / "notebook.html"
    notebook.write_text(f"<meta charset=utf-8>{tiny._repr_html_()}", encoding="utf-8")
    frame = visit(notebook.as_uri()).frame_locator("iframe")
    frame.get_by_role("link", name="Clusters", exact=True).click()
    frame.get_by_role("link", name="#sky", exact=True).click()
    expect(frame.locator("h1:visible")).to_have_text("#sky")


def test_a_rare_neighbour_has_a_short_card_in_a_report(visit, example, monkeypatch, tmp_path):
    monkeypatch.setattr(atlas, "MAPPED_TAGS", 5)
    page = visit(example.report(tmp_path / "r.html").as_uri() + "#tag=nba")
    page.get_by_role("link", name="#NBAFinals").first.click()
    expect(title(page)).to_have_text("#NBAFinals")
    expect(page.locator("#panel")).to_contain_text("This is a short card")
    expect(section(page, "Among the nearest of")).to_contain_text("#NBA")
    page.get_by_role("combobox").fill("sourdough")
    expect(page.get_by_role("status")).to_contain_text("This report holds")


def test_a_served_page_has_every_card_under_any_prefix(visit, serving, example, monkeypatch):
    monkeypatch.setattr(atlas, "MAPPED_TAGS", 5)
    app = FastAPI()
    app.mount("/mine", create_app(example))
    with serving(app) as client:
        page = visit(f"{client.base_url}/mine/")
        page.get_by_role("combobox").fill("wwd")
        page.get_by_role("option").click()
        expect(title(page)).to_have_text("#WWDC")
        expect(page.locator("blockquote").first).to_be_visible()
        page.goto(f"{client.base_url}/mine/#tag=absent")
        expect(page.locator("#panel")).to_contain_text("no such hashtag")
        expect(visit(f"{client.base_url}/mine/docs").get_by_text("/api/related").first).to_be_visible()
