"""The class page of 500 students, driven in a real browser."""

import pytest

from grader.tables.io import encode_csv

CORRECT = """
def mean(X):
    return X.mean(axis=0)

def variance(x):
    if not len(x):
        raise ValueError
    return x.var()
"""
UNGUARDED = CORRECT.replace("raise ValueError", "return 0.0")
VARIANTS = [  # student count, source
    (41, CORRECT.replace("x.var()", "x.var(ddof=1)")),
    (9, UNGUARDED.replace("X.mean", "X.sum")),
    (
        20,
        CORRECT.partition("def variance")[0] + "def variance(x):\n    raise NotImplementedError\n",
    ),
    (398, UNGUARDED),
    (30, CORRECT),
]
MARKUP = "<img src=x onerror=\"document.title='hit'\"></td><script>document.title='hit'</script>"
URL_UNSAFE_ID = "a#b%20c"


@pytest.fixture(scope="module")
def batch_directory(run_grader, tmp_path_factory):
    directory = tmp_path_factory.mktemp("class")
    texts = [text for count, text in VARIANTS for _ in range(count)]
    ids = [*(str(2027001 + i) for i in range(499)), URL_UNSAFE_ID]
    names = {ids[0]: MARKUP, ids[1]: "张三"}
    submissions = dict(zip(ids[:497] + ids[499:], texts, strict=True))
    for student, text in (submissions | {"<b>nobody": CORRECT}).items():
        (directory / "in" / student).mkdir(parents=True)
        (directory / "in" / student / "ch01_basics.py").write_text(text)
    (directory / "in" / f"{ids[497]}.zip").write_bytes(b"PK\3\4 cut short")
    roster = [("student id", "name"), *((i, names.get(i, "Some One")) for i in ids)]
    (directory / "roster.csv").write_bytes(encode_csv(roster))
    options = "--only", "01", "--roster", directory / "roster.csv", "--out", directory / "out"
    run_grader("batch", directory / "in", *options)
    return directory / "out"


@pytest.fixture(scope="module")
def monitored_page(browser):
    page, errors = browser.new_page(), []
    page.on("pageerror", errors.append)
    page.on("console", lambda message: errors.append(message.text))
    page.on("request", lambda r: r.url.startswith(("file:", "data:")) or errors.append(r.url))
    yield page
    page.close()
    assert not errors


@pytest.fixture
def page(monitored_page, batch_directory):
    monitored_page.goto((batch_directory / "index.html").as_uri())
    return monitored_page


def read_column(page, number):
    return page.locator(f"tbody tr:not([hidden]) td:nth-child({number})").all_text_contents()


def test_overview_shows_notices_first_then_statistics(page):
    assert "500 students: 498 graded" in page.inner_text("header")
    assert page.locator("section").first.get_attribute("id") == "attention"
    assert page.locator("#attention .tag").all_inner_texts() == ["unmatched", "unreadable"]
    # Out of 4: 1.75 with a sum for a mean, 2 or 2.25 without a right variance, else 3.75 or 4.
    counts = list(map(int, page.locator(".histogram .count").all_inner_texts()))
    assert counts == [0, 0, 0, 0, 9, 61, 0, 0, 0, 428]
    assert page.locator("#exercises code").all_inner_texts() == ["variance", "mean"]
    assert page.locator("#exercises .bar").first.inner_text().split() == ["30", "448", "20"]
    mistakes = [" ".join(t.split()) for t in page.locator("#mistakes .item").all_inner_texts()]
    assert mistakes[0].startswith("407 students variance") and mistakes[1:] == [
        "41 students variance: This is divided by N-1.",
        "9 students mean: This is the sum of the rows.",
    ]
    (suspect_case,) = page.locator("#doubtful .item").all_inner_texts()
    assert "407 of 478" in suspect_case and "test_no_samples" in suspect_case
    assert not page.locator("#similar .item").count()  # the functions are below MIN_MATCH_SIZE


def test_table_sorts_searches_and_filters(page):
    page.click("th >> text=Score")
    scores = read_column(page, 3)
    assert scores[-2:] == ["", ""] and scores[:-2] == sorted(scores[:-2], key=float)
    page.click("th >> text=Score")
    assert read_column(page, 3) == [*reversed(scores[:-2]), "", ""]
    page.fill("input", "张三")
    assert read_column(page, 1) == ["2027002"]
    page.fill("input", "MISSING")
    assert read_column(page, 1) == ["2027499"]
    page.click("#mistakes >> text=41 students")
    assert sorted(read_column(page, 1)) == [str(2027001 + i) for i in range(41)]
    page.click("text=Show all")
    assert page.inner_text("output") == "500 of 500"


@pytest.mark.parametrize("student, link", [("2027002", 0), (URL_UNSAFE_ID, 0), (URL_UNSAFE_ID, 1)])
def test_row_links_to_student_pages(page, student, link):
    page.fill("input", student)
    page.locator("tbody tr:not([hidden]) a").nth(link).click()
    page.wait_for_url("**/feedback.html")
    assert student in page.inner_text("header")
    assert ("For staff only" in page.inner_text("header")) == bool(link)


def test_markup_is_escaped(page):
    assert read_column(page, 2)[0] == MARKUP
    assert "<b>nobody" in page.inner_text("#attention")
    assert not page.locator("img").count() and page.title() != "hit"


def test_full_percentage_does_not_wrap(page):
    label = page.locator(".share").first
    height = label.bounding_box()["height"]
    label.evaluate("element => element.textContent = '100%'")
    assert label.bounding_box()["height"] == height


def test_page_fits_narrow_viewport(page):
    page.set_viewport_size({"width": 375, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 375


def test_undiagnosed_failures_are_grouped_by_answers(run_grader, browser, tmp_path):
    answers = [
        "np.median(X, 0)",
        "np.median(X, 0) * (1 + 1e-12)",
        "list(np.median(X + 0.1, 0) - 0.1)",
        "np.median(X, 0) * 1.01",
        "X.max(0)",
        "X.sum(0)",  # diagnosed
        "X.sum(0)",
    ]
    for index, answer in enumerate(answers):
        (tmp_path / f"in/s{index}").mkdir(parents=True)
        source = f"import numpy as np\ndef mean(X):\n    return {answer}\n"
        (tmp_path / f"in/s{index}/ch01_basics.py").write_text(source)
    run_grader("batch", tmp_path / "in", "--only", "mean", "--out", tmp_path / "out")
    with browser.new_page() as page:
        page.goto((tmp_path / "out/index.html").as_uri())
        (group,) = page.locator("#undiagnosed .item").all_inner_texts()
        assert " ".join(group.split()).startswith("3 students mean: mean[0] is 1, expected 1.33")
        page.click("#undiagnosed button")
        assert sorted(read_column(page, 1)) == ["s0", "s1", "s2"]
