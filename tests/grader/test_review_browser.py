"""The review app in a real browser, from the first mark to the student's page."""

import pytest
from playwright.sync_api import expect

from tests.grader.review_batch import (
    BIASED,
    CODE_FILE,
    CORRECT,
    encode_image,
    grade_class,
    read_gradebook,
    serve_batch,
    wait_until,
    write_inputs,
)
from tests.grader.test_batch import read_csv, write_files

IDS = [str(2027001 + index) for index in range(6)]
SCRIPT = "<img src=x onerror=\"document.title='hit'\"><script>document.title='hit'</script>"
expect.set_options(timeout=30_000)


@pytest.fixture
def root(run_grader, tmp_path):
    files = {}
    for index, student in enumerate(IDS):
        files[f"{student}/{CODE_FILE}"] = f"# {SCRIPT}\n" + (BIASED if index < 3 else CORRECT)
        files[f"{student}/proof.pdf"] = encode_image(student, "PDF")
    files[f"{IDS[0]}/<img src=x onerror=alert(1)>.html"] = SCRIPT
    files[f"{IDS[0]}/figure.svg"] = '<svg xmlns="http://www.w3.org/2000/svg" onload="alert(1)"/>'
    write_inputs(tmp_path, dict.fromkeys(IDS, "Some One") | {IDS[0]: SCRIPT}, files)
    grade_class(run_grader, tmp_path)
    return tmp_path


@pytest.fixture
def open_page(browser):
    """`open_page(link)` returns a page in a new profile. Any script error fails the test."""
    contexts, problems = [], []

    def open_link(link, **options):
        contexts.append(browser.new_context(**options))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: problems.append(error))
        page.on("dialog", lambda dialog: problems.append(dialog.message))
        page.on("console", lambda m: "Security Policy" in m.text and problems.append(m.text))
        origin = link.partition("?")[0]
        page.on("request", lambda r: r.url.startswith(origin) or problems.append(r.url))
        page.goto(link)
        assert page.url == origin
        return page

    yield open_link
    for context in contexts:
        context.close()
    assert not problems


def type_keys(page, text):
    """Type without pauses, so that keys arrive during requests, and wait for the last reply."""
    page.keyboard.type(text)
    expect(page.locator("body")).not_to_have_attribute("aria-busy", "true")


def test_two_markers_mark_a_class(run_grader, root, open_page, browser):
    with serve_batch(root) as server:
        ann = open_page(server.link)
        link = run_grader("markers", "add", root / "out", "bob").stdout.strip()
        bob = open_page(link, viewport={"width": 380, "height": 740})
        type_keys(ann, "n")
        type_keys(bob, "n")
        expect(ann.locator("#student")).to_contain_text(IDS[0])
        expect(bob.locator("#student")).to_contain_text(IDS[2])  # ann has the second reserved
        for page in (ann, bob):
            expect(page.locator("img.page")).to_have_js_property("naturalWidth", 1600)
        assert bob.evaluate("document.documentElement.scrollWidth") == 380
        expect(ann.locator("pre.code", has_text="onerror")).to_have_text(SCRIPT)
        assert ann.locator("#viewer :is(svg, script), img[src=x]").count() == 0

        type_keys(ann, "12cSay why it is a minimum.\n")
        expect(ann.locator("#score")).to_have_text("3")
        first_url = ann.url
        type_keys(bob, "123n1n")
        type_keys(ann, "n1cwhy")
        ann.keyboard.press("ArrowDown")
        type_keys(ann, "\n")
        expect(ann.locator(".comment")).to_contain_text("Say why it is a minimum.")

        type_keys(ann, "b")
        assert ann.url == first_url
        expect(ann.locator("img.page")).to_have_js_property("naturalWidth", 1600)
        type_keys(ann, "r")
        expect(ann.locator("img.page")).to_have_js_property("naturalHeight", 1600)
        ann.keyboard.press("ArrowRight")
        expect(ann.locator("#student")).to_contain_text(IDS[1])

        # A rubric change rescores bob's marks too.
        type_keys(ann, "e")
        ann.keyboard.press("Tab")
        type_keys(ann, "1.5\n")
        expect(ann.locator("#message")).to_contain_text("this item: 4")
        expect(ann.locator("#score")).to_have_text("1.5")

        # A conflict is shown, and the key that was typed after it is dropped.
        bob.goto(first_url)
        expect(bob.locator("#score")).to_have_text("2.5")
        ann.goto(first_url)
        type_keys(ann, "3")
        type_keys(bob, "s1\nn")
        expect(bob.locator("#message")).to_contain_text("not saved, because ann")
        expect(bob.locator("#score")).to_have_text("3.5")
        expect(bob.locator("#points")).to_have_value("1")
        assert bob.url == first_url

        # Undo steps back through ann's own changes, and opens the submission concerned.
        type_keys(ann, "znu")
        assert ann.url == first_url
        expect(ann.locator("#score")).to_have_text("3.5")
        type_keys(ann, "u")
        expect(ann.locator("#score")).to_have_text("2.5")

        # A regrade replaces an upload that is open and marked.
        write_files(root / "in", {f"{IDS[0]}/proof.pdf": encode_image("second try", "PDF")})
        grade_class(run_grader, root)
        type_keys(ann, "3")
        expect(ann.locator("#message")).to_contain_text("This upload was replaced")
        expect(ann.locator("#confirm")).to_be_visible()
        type_keys(ann, "y")
        expect(ann.locator("#confirm")).to_have_count(0)

        # One student has credit of their own, which the group's does not replace.
        type_keys(ann, "o")
        ann.get_by_role("link", name="variance").click()
        ann.locator(".group").first.get_by_role("link", name=IDS[1]).click()
        expect(ann.locator("#student")).to_contain_text(IDS[1])
        type_keys(ann, "s0.25\njcDivide by N here.\n")
        expect(ann.locator("#viewer .hint")).to_have_text("Divide by N here.")
        ann.get_by_role("link", name="All groups").click()
        group = ann.locator(".group", has_text="divided by N-1")
        group.get_by_label("Points to add").fill("0.5")
        group.get_by_label("Comment").fill("The unbiased estimate.")
        type_keys(ann, "\n")
        expect(ann.locator("#message")).to_contain_text("Students: 2")

        wait_until(lambda: "+0.5" in str(read_gradebook(root)[IDS[0]]))
        ann.goto(first_url)
        type_keys(ann, "cUnsaved")
        ann.keyboard.press("Escape")
        type_keys(ann, "n")
        expect(ann.locator("#message")).to_contain_text("unsaved text")
        type_keys(ann, "nf")
        assert ann.title() != "hit"
    rows = read_gradebook(root)
    code_score = 2 + float(rows[IDS[0]]["variance"])
    expected = [code_score + points for points in (2.5 + 0.5, 1.5 + 0.25, 3.5 + 0.5)] + [5.5]
    sheet = [row["hw"] for row in read_csv(root / "out/upload/sheet.csv")]
    assert [float(score) for score in sheet[:4]] == pytest.approx(expected)
    assert sorted(sheet[4:]) == ["", "8"]  # the last mark was published at shutdown
    page = browser.new_page()
    page.set_content((root / f"out/students/{IDS[1]}/feedback.html").read_text("utf-8"))
    for text in ("Differentiates", "Say why it is a minimum.", "Divide by N here."):
        expect(page.locator("body")).to_contain_text(text)
    page.close()
