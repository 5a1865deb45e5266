"""feedback.html in a real browser, and detection of generated pages."""

import pytest

from grader.errors import InputError
from grader.reports.html import get_environment
from grader.reports.writer import refuse_foreign_files

MARKUP = "</pre><script>document.title = 'owned'</script><img src=x.png><b id=mine>"


def test_page_is_self_contained_fits_viewport_and_escapes_markup(
    grade_submission, browser, tmp_path
):
    grade_submission(
        f"def mean(X):\n    print({MARKUP!r} + 'w' * 500)\n    return X[0]\n"
        f"def variance(x):\n    raise KeyError({MARKUP!r})\n",
        "--student",
        MARKUP,
    )
    for name, image_count in (("feedback.html", 2), ("staff/feedback.html", 0)):
        page, events, url = browser.new_page(), [], (tmp_path / "out" / name).as_uri()
        page.set_viewport_size({"width": 375, "height": 700})
        page.on("console", lambda message, events=events: events.append(message.text))
        page.on("request", lambda request, events=events: events.append(request.url))
        page.goto(url)
        page.evaluate("document.querySelectorAll('details').forEach(d => d.open = true)")
        assert events == [url]
        assert page.evaluate("document.documentElement.scrollWidth") <= 375
        assert page.locator("#mine, script").count() == 0
        assert page.inner_text("body").count(MARKUP) >= 3
        loaded = page.evaluate("[...document.images].map(i => i.naturalWidth > 0 && i.alt != '')")
        assert loaded == [True] * image_count


def test_only_generated_pages_may_be_overwritten(tmp_path):
    page_without_footer = get_environment().get_template("base.html").render()
    footer_of_1_0_0 = '<footer><p class="muted">Checksum of the code: <code>0</code></p></footer>'
    for text in (page_without_footer, footer_of_1_0_0):
        (tmp_path / "feedback.html").write_text(text, encoding="utf-8")
        refuse_foreign_files(tmp_path)
    (tmp_path / "feedback.html").write_text('<meta name="generator" content="Hugo">')
    with pytest.raises(InputError, match="not written by the grader"):
        refuse_foreign_files(tmp_path)
