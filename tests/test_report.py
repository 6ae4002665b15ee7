"""The HTML report, as markup and in headless Chromium."""

import json
import os
import shutil
import time
from importlib.resources import files

import lxml.html
import pandas as pd
import pytest
from samples import mentions_of
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.wait import WebDriverWait

import jlink_fast
from jlink_fast import UsageError
from jlink_fast.formats.report.concepts import Concept

MARKUP = (
    '</p></script><script>document.title="run"</script><img src=x onerror="document.title=1">&amp; $style'
)
DOCUMENTS = [
    ("one", "Aspirin eased migraine."),
    ("two", "Aspirin lowers IL6 and a kinase."),
    (MARKUP, f"😀 {MARKUP} breast cancer cell"),
]
MENTIONS = mentions_of(
    DOCUMENTS,
    ("Aspirin", "Chemical", "MESH:D001241", "Aspirin"),
    ("migraine", "Disease", "MESH:D008881", "Migraine Disorders"),
    ("IL6", "Gene", "NCBIGene:3569", "IL6"),
    ("kinase", "Gene", None, None),
    (MARKUP, MARKUP, f"MESH:{MARKUP}", MARKUP),
    ("breast cancer", "Disease", "MESH:D001943", "Breast Neoplasms"),
    ("cancer cell", "Cell", "CL:0001064", "malignant cell"),
)


@pytest.fixture
def report(tmp_path):
    jlink_fast.write(MENTIONS, tmp_path / "report.html", documents=DOCUMENTS)
    return tmp_path / "report.html"


@pytest.fixture(scope="module")
def browser():
    chromium, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (chromium and driver):
        pytest.skip("install chromium and chromium-driver")
    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking disable-sync"
    for flag in [*flags.split(), "disable-component-update", "disable-dev-shm-usage", "window-size=1100,700"]:
        options.add_argument(f"--{flag}")
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND")  # should a test click a link by mistake
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as browser:
        yield browser


@pytest.fixture
def page(browser, report):
    browser.get(report.as_uri())
    yield browser
    assert browser.get_log("browser") == []  # no script failed, and the page's policy refused nothing


def find(page, selector):
    return page.find_elements("css selector", selector)


def shown_ids(page):
    return page.execute_script(
        "return [...document.querySelectorAll('article')]"
        ".filter(each => each.checkVisibility()).map(each => each.firstChild.textContent)"
    )


def choose(page, name):
    page.find_element("xpath", f"//td/button[.='{name}']").click()


def press(page, *keys):
    """The id, or else the text, of what then has the focus."""
    ActionChains(page).send_keys(*keys).perform()
    return page.execute_script("return document.activeElement.id || document.activeElement.textContent")


def tab_back(page):
    ActionChains(page).key_down(Keys.SHIFT).send_keys(Keys.TAB).key_up(Keys.SHIFT).perform()
    return press(page)


def wait_for(page, script):
    return WebDriverWait(page, 30, 0.05).until(lambda _: page.execute_script(script))


def test_the_page_holds_the_texts_as_they_are_and_nothing_from_elsewhere(report):
    root = lxml.html.fromstring(report.read_text(encoding="utf-8"))
    assert [(each[0].text, each[1].text_content()) for each in root.iter("article")] == DOCUMENTS
    assert len(root.xpath("//script")) == 1
    assert root.xpath("//@src | //link | //@onerror") == []
    assert sorted(root.xpath("//@href")) == [
        *(f"https://meshb.nlm.nih.gov/record/ui?ui={ui}" for ui in ("D001241", "D001943", "D008881")),
        "https://www.ncbi.nlm.nih.gov/gene/3569",
    ]
    overlapping = [(mark.text, mark.get("data-type")) for mark in root.iter("mark")][-3:]
    assert overlapping == [("breast ", ""), ("cancer", "Disease"), (" cell", "Cell")]


def test_hovering_shows_the_concept(page):
    ActionChains(page).move_to_element(find(page, "mark")[1]).perform()
    [card] = find(page, "#card")
    assert all(part in card.text for part in ("Migraine Disorders", "Disease", "MESH:D008881", "0.75"))
    ActionChains(page).move_to_element(find(page, "#card a")[0]).perform()
    assert find(page, "#card:hover")
    ActionChains(page).move_to_element(find(page, "h1")[0]).perform()
    WebDriverWait(page, 30, 0.1).until_not(lambda _: find(page, "#card"))


def test_the_keyboard_reaches_a_mention_and_its_link(page):
    assert [press(page, Keys.TAB) for _ in range(3)] == ["search", "Aspirin", "Aspirin"]
    assert "MESH:D001241" in find(page, "#card")[0].text
    ActionChains(page).send_keys(Keys.TAB).perform()
    assert page.switch_to.active_element.get_attribute("href").endswith("ui=D001241")
    assert press(page, Keys.RIGHT) == "migraine"
    assert press(page, Keys.TAB, Keys.ESCAPE) == "migraine"
    assert not find(page, "#card")
    assert press(page, Keys.RIGHT, Keys.RIGHT, Keys.LEFT, Keys.LEFT) == "migraine"


def test_keys_move_through_the_table_and_choose(page):
    moves = [
        (Keys.TAB + Keys.DOWN, "Aspirin"),
        (Keys.END, "Not linked (Gene)"),
        (Keys.UP, "Migraine Disorders"),
        (Keys.RIGHT, "MESH:D008881"),
        (Keys.LEFT + Keys.SPACE, "Migraine Disorders"),
        (Keys.PAGE_DOWN + Keys.HOME + Keys.UP, "search"),
        ("aspirin" + Keys.ENTER, "Aspirin"),
    ]
    assert [(keys, press(page, keys)) for keys, _ in moves] == moves
    assert text_of(page, "#status") == "1 of 3 with Migraine Disorders and Aspirin"


def test_concepts_filter_the_documents(page):
    choose(page, "Aspirin")
    assert shown_ids(page) == ["one", "two"]
    choose(page, "IL6")
    assert shown_ids(page) == ["two"]
    assert find(page, "#status")[0].text == "1 of 3 with Aspirin and IL6"
    assert [mark.text for mark in find(page, "mark.chosen")] == ["Aspirin", "IL6"]
    find(page, "#clear")[0].click()
    assert len(shown_ids(page)) == 3
    find(page, "#search")[0].send_keys("d0088")
    assert [button.text for button in find(page, "td button") if button.is_displayed()] == [
        "Migraine Disorders"
    ]


def text_of(page, selector):
    return find(page, selector)[0].text


def rows_shown(page):
    rows = page.execute_script(
        "return [...document.querySelectorAll('tbody tr')].filter(row => row.checkVisibility())"
        ".map(row => [row.querySelector('button').textContent, row.cells[2].textContent.trim()])"
    )
    return list(map(tuple, rows))


def test_counts_follow_the_choice_and_an_empty_result_says_so(page):
    before = rows_shown(page)
    choose(page, "IL6")
    assert rows_shown(page)[:4] == [("IL6", "1"), ("Aspirin", "1"), ("Not linked (Gene)", "1"), (MARKUP, "0")]
    choose(page, "Migraine Disorders")
    assert text_of(page, "main").startswith("No document has IL6 and Migraine Disorders.")
    assert not find(page, "#steps")[0].is_displayed()
    find(page, "#clear")[0].click()
    assert (rows_shown(page), text_of(page, "#no-document")) == (before, "")


def test_the_search_finds_the_highlighted_words(page):
    find(page, "#search")[0].send_keys("Breast cancer")
    assert rows_shown(page) == [("Breast Neoplasms", "1")]
    choose(page, "Breast Neoplasms")
    assert text_of(page, "#position") == "1 of 1"  # although another mention cuts it into two marks
    find(page, "#search")[0].send_keys("s of mice")
    assert text_of(page, "#no-concept") == "No concept or mention matches “Breast cancers of mice”."


def opened(browser, tmp_path, documents, *mentions):
    jlink_fast.write(mentions_of(documents, *mentions), tmp_path / "own.html", documents=documents)
    browser.get((tmp_path / "own.html").as_uri())
    return browser


def test_the_search_puts_exact_names_first_however_they_are_typed(browser, tmp_path):
    names = {  # by the words of the text, the commonest first
        "vitamin C": "Ascorbic Acid",
        "rickets": "Vitamin D Deficiency",
        "cholecalciferol": "Vitamin D",
        "HEV": "Hepatitis E virus",
        "HBV": "Hepatitis B virus",
        "serum hepatitis": "Hepatitis B",
        "Covid": "COVID-19",
        "Crohn's disease": "Crohn Disease",
        "TNF-α": "TNF",
        "Sjögren": "Sjogren's Syndrome",
    }
    documents = [(str(n), ". ".join(list(names)[: n + 1])) for n in range(len(names))]
    concepts = [(word, "Disease", f"OBO:D{n}", name) for n, (word, name) in enumerate(names.items())]
    page = opened(browser, tmp_path, documents, *concepts)
    expected = {
        "vitamin D": ["Vitamin D", "Vitamin D Deficiency"],
        "vitamin d def": ["Vitamin D Deficiency"],
        "vitam": ["Vitamin D Deficiency", "Vitamin D", "Ascorbic Acid"],
        "hepatitis B": ["Hepatitis B", "Hepatitis B virus"],
        "covid19": ["COVID-19"],
        "Crohn’s": ["Crohn Disease"],
        "tnf alpha": ["TNF"],
        "sjögrens syndrome": ["Sjogren's Syndrome"],
        "obo:d3": ["Hepatitis E virus"],
        "(": [],
        " ": list(names.values()),
    }
    assert {query: searched(page, query) for query in expected} == expected


def searched(page, query):
    page.execute_script("document.getElementById('search').select()")
    page.execute_cdp_cmd("Input.insertText", {"text": query})
    return [name for name, _ in rows_shown(page)]


def test_genes_name_their_species_and_unlinked_rows_their_type(browser, tmp_path):
    documents = [("1", "a b c d e f")]
    genes = [(word, "Gene", f"NCBIGene:{n}", "Il6") for n, word in enumerate("abc")]
    unlinked = [
        (word, kind, None, None) for word, kind in zip("def", ["Gene", "Gene", "Disease"], strict=True)
    ]
    mentions = mentions_of(documents, *genes, *unlinked).to_pandas()
    mentions["taxon_id"] = [10090, 10116, 9986, 9606, None, None]
    jlink_fast.write(mentions, tmp_path / "a.html", documents=documents)
    browser.get((tmp_path / "a.html").as_uri())
    assert [name for name, _ in rows_shown(browser)] == [
        *("Il6 (mouse)", "Il6 (rat)", "Il6 (taxon 9986)", "Not linked (Gene)", "Not linked (Disease)")
    ]
    assert searched(browser, "rat il6") == ["Il6 (rat)"]
    press(browser, Keys.ENTER, Keys.TAB)
    assert (text_of(browser, "#status"), text_of(browser, "#card b")) == (
        "1 of 1 with Il6 (rat)",
        "Il6 (rat)",
    )


def test_every_species_of_the_default_model_has_a_name():
    manifest = json.loads(files("jlink_fast").joinpath("model/default/manifest.json").read_bytes())
    taxa = {taxon for each in manifest["vocabularies"] for taxon in each.get("taxa") or ()}
    assert 10090 in taxa
    assert [each for each in taxa if "taxon" in Concept("Gene", "X:1", "A", each).title[1]] == []


@pytest.mark.parametrize(("clicks", "seconds_late"), [(2, 0), (1, 60)], ids=["double", "made while busy"])
def test_a_second_click_does_not_choose_the_row_that_has_moved_under_it(page, clicks, seconds_late):
    box = find(page, "td button")[3].rect
    place = {"x": box["x"] + 5, "y": box["y"] + 5, "button": "left"}
    for click in ({"clickCount": 1}, {"clickCount": clicks, "timestamp": time.time() - seconds_late}):
        for kind in ("mousePressed", "mouseReleased"):
            page.execute_cdp_cmd("Input.dispatchMouseEvent", {"type": kind, **place, **click})
    assert text_of(page, "#status") == "1 of 3 with IL6"
    choose(page, "Aspirin")
    assert text_of(page, "#status") == "1 of 3 with IL6 and Aspirin"


@pytest.fixture
def phone(browser):
    screen = {"width": 360, "height": 640, "deviceScaleFactor": 1, "mobile": True}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
    yield browser
    browser.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})


def test_on_a_phone_the_card_covers_no_control_and_leaves_with_its_mention(phone, tmp_path):
    documents = [("1", ("Nothing to see here. " * 100 + "An acute\nkidney injury. ") * 3)]
    injury = "acute\nkidney injury", "Disease", "MESH:D058186", "Acute Kidney Injury"
    page = opened(phone, tmp_path, documents, injury)
    choose(page, "Acute Kidney Injury")
    find(page, "#next")[0].click()
    # The boxes after each scroll, which has had two frames to take effect.
    boxes = page.execute_async_script("""
        const frame = () => new Promise(requestAnimationFrame), boxes = [];
        const box = (selector) => document.querySelector(selector)?.getBoundingClientRect().toJSON();
        for (const pixels of [0, 0, -180, 280, 200]) {
            document.querySelector("main").scrollTop += pixels;
            await frame(); await frame();
            boxes.push(["#card", ".current", "main"].map(box));
        }
        arguments[0](boxes)""")
    for card, mention, pane in boxes[:-1]:
        assert pane["top"] <= card["top"] < card["bottom"] <= pane["bottom"]
        assert 0 <= card["left"] < card["right"] <= 360
        assert card["top"] >= mention["bottom"] - 1 or card["bottom"] <= mention["top"] + 1
    card, mention, pane = boxes[-1]
    assert (card, mention["bottom"] < pane["top"]) == (None, True)
    assert page.execute_script("return document.documentElement.scrollWidth") == 360


def test_a_choice_leads_from_one_mention_to_the_next(browser, tmp_path):
    documents = [(str(n), "Nothing to see here. " * 3000 + "Aspirin helps.") for n in range(3)]
    page = opened(browser, tmp_path, documents, ("Aspirin", "Chemical", "MESH:D001241", "Aspirin"))
    visible_mention = """
        const mark = document.querySelector(".current"), { x, y } = mark.getClientRects()[0];
        const isVisible = document.elementFromPoint(x + 4, y + 4) === mark;
        return isVisible && mark.closest("article").firstChild.textContent"""
    choose(page, "Aspirin")
    for button, number in [(None, 1), ("#next", 2), ("#next", 3), ("#next", 1), ("#previous", 3)]:
        if button:
            find(page, button)[0].click()
        assert text_of(page, "#position") == f"{number} of 3"
        assert wait_for(page, visible_mention) == str(number - 1)
        assert len(find(page, ".current + #card")) == bool(button)


def test_the_card_of_a_wrapped_mention_opens_at_the_pointer_and_waits_for_it(browser, tmp_path):
    documents = [("1", "The words that come before it: acute\nkidney injury pain")]
    injury = "acute\nkidney injury", "Disease", "MESH:D058186", "Acute Kidney Injury"
    page = opened(browser, tmp_path, documents, injury, ("pain", "Disease", "MESH:D010146", "Pain"))
    for line in page.execute_script("return [...document.querySelector('mark').getClientRects()]"):
        x, y = int(line["right"] - 8), int(line["top"] + 8)
        actions = ActionChains(page, duration=0).move_to_element(find(page, "h1")[0])
        actions.move_to_element(find(page, "mark")[1]).w3c_actions.pointer_action.move_to_location(x, y)
        actions.perform()
        box = find(page, "#card")[0].rect
        assert box["x"] <= x <= box["x"] + box["width"]
        assert box["y"] == pytest.approx(line["bottom"], abs=2)
    link, actions = find(page, "#card a")[0].rect, ActionChains(page, duration=0)
    actions.move_by_offset(20, 0)  # onto the next mention, which lies on the way
    actions.w3c_actions.pointer_action.move_to_location(int(link["x"] + 40), int(link["y"] + 8))
    actions.perform()
    assert text_of(page, "#card a:hover") == "MESH:D058186"


def test_focus_looks_different_from_choice(page):
    choose(page, "Aspirin")
    press(page, Keys.TAB, Keys.RIGHT)
    focused, chosen = find(page, "mark")[1:3]
    looks = [
        [each.value_of_css_property(name) != "none" for name in ("outline-style", "box-shadow")]
        for each in (focused, chosen)
    ]
    assert looks == [[True, False], [False, True]]


def test_full_texts_keep_their_paragraphs(saved, tmp_path):
    parts = [
        ("TITLE", "On pain"),
        ("METHODS", "We asked."),
        ("METHODS", "We wrote."),
        ("RESULTS", "It hurt."),
    ]
    passages = [
        {"offset": 10 * n, "text": text, "infons": {"type": kind}} for n, (kind, text) in enumerate(parts)
    ]
    saved("in/a.json", json.dumps({"documents": [{"id": "1", "passages": passages}]}))
    saved("in/b.txt", "One line\nwrapped.\n\nAnother.")
    jlink_fast.write([], tmp_path / "out.html", documents=jlink_fast.read(tmp_path / "in"))
    blocks = lxml.html.fromstring((tmp_path / "out.html").read_bytes()).xpath(
        "//article/*[not(self::header)]"
    )
    assert [(each.get("data-section", each.tag), each.text.strip()) for each in blocks] == [
        *(("h2", "On pain"), ("methods", "We asked."), ("p", "We wrote."), ("results", "It hurt.")),
        *(("p", "One line\nwrapped."), ("p", "Another.")),
    ]


def test_types_differ_without_colour(page):
    looks = page.execute_script(
        "return [...document.querySelectorAll('mark')].slice(0, 4).map(mark =>"
        " [getComputedStyle(mark, '::after').content, getComputedStyle(mark).borderBottomStyle])"
    )
    assert dict(looks) == {'"Chemical"': "dashed", '"Disease"': "solid", '"Gene"': "double"}


def test_markup_in_a_text_or_a_name_stays_text(page):
    page.execute_script("arguments[0].click()", find(page, "mark")[5])
    assert find(page, "#card b")[0].text == MARKUP
    assert page.title == "jlink-fast: 3 documents, 8 mentions, 6 concepts"
    assert not find(page, "img")


def test_among_a_thousand_abstracts_every_control_is_a_few_keys_away(browser, tmp_path):
    documents = [(str(n), f"Aspirin eased the pain of group{n % 100:02}. " * 3) for n in range(1000)]
    groups = [(f"group{n:02}", "Disease", f"X:{n}", f"Group {n}") for n in range(100)]
    jlink_fast.write(mentions_of(documents, *groups), tmp_path / "a.html", documents=documents)
    browser.get((tmp_path / "a.html").as_uri())
    browser.execute_cdp_cmd("Performance.enable", {})
    assert press(browser, Keys.TAB) == "search"
    metrics = browser.execute_cdp_cmd("Performance.getMetrics", {})["metrics"]
    assert next(each["value"] for each in metrics if each["name"] == "LayoutCount") < 20  # not one an article
    press(browser, Keys.DOWN, Keys.END)
    assert searched(browser, "group")[0] == "Group 0"
    assert find(browser, "#concepts")[0].get_property("scrollTop") == 0
    press(browser, " 99", Keys.ENTER)
    assert shown_ids(browser) == [str(n) for n in range(99, 1000, 100)]
    assert press(browser, Keys.TAB, *[Keys.RIGHT] * 7) == "group99"
    assert [tab_back(browser) for _ in range(3)] == ["Group 99", "search", "next"]
    assert (press(browser, Keys.ENTER), text_of(browser, ".current + #card b")) == ("next", "Group 99")


def test_a_notebook_shows_the_same_page(browser, report, saved):
    frame = jlink_fast.show(
        MENTIONS.to_pandas(), pd.DataFrame(DOCUMENTS, columns=["doc_id", "text"])
    )._repr_html_()
    assert lxml.html.fromstring(frame).get("srcdoc") == report.read_text(encoding="utf-8")
    browser.get(saved("notebook.html", f"<meta charset=utf-8>{frame}").as_uri())
    browser.switch_to.frame(0)
    choose(browser, "IL6")
    assert shown_ids(browser) == ["two"]


def test_show_takes_what_annotate_took():
    mentions = mentions_of([("0", "Pain.")], ("Pain", "Disease", None, None))
    for texts in ("Pain.", ["Pain.", None], pd.Series(["Pain.", None])):
        assert "1 mention," in jlink_fast.show(mentions, texts)._repr_html_()
    with pytest.raises(UsageError, match="does not have 'Pain' at 0"):
        jlink_fast.show(mentions, "Another text.")


def test_a_relation_leads_to_its_sentence(browser, tmp_path):
    annotator, texts = jlink_fast.load(), ["A case report. Hepatitis caused by isoniazid. She is well."]
    page = tmp_path / "relations.html"
    jlink_fast.write(annotator.annotate(texts), page, documents=texts, relations=annotator.relations(texts))
    browser.get(page.as_uri())
    browser.find_element("css selector", ".relations a").click()
    highlighted = browser.execute_script("return [...CSS.highlights.get('evidence')].join()")
    assert highlighted == "Hepatitis caused by isoniazid."
