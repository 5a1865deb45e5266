"""The markup of statements and hints."""

import random
from html.parser import HTMLParser

import pytest

from grader.reports.statement import find_formula_errors, render_inline, render_statement


def list_tags(html):
    tags, parser = [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)))
    parser.feed(str(html))
    return tags


def test_each_kind_of_block_is_rendered():
    text = (
        "Sum `a_*b*` over $x_i$, in a line that is wrapped\nin the editor.\n\n"
        "$$\\frac{1}{2}$$\n\n- the first item of the list, which is long and\n  continues\n"
        "- second\n\nNotes: 1.1 (sums)\nThe notes differ: a | b\n\n>>> f(1) < 2\nTrue"
    )
    html = render_statement(text, [("1.1", "https://example.org/?a&b")])
    assert "<code>a_*b*</code>" in html and "wrapped in the editor" in html
    assert '<math display="block"><mfrac>' in html
    assert "long and continues</li><li>second</li></ul>" in html
    assert '?a&amp;b" rel="noreferrer">1.1</a><br>The notes differ: a | b</p>' in html
    assert '<pre class="example">&gt;&gt;&gt; f(1) &lt; 2\nTrue</pre>' in html


@pytest.mark.parametrize(
    "text",
    ["It costs $5, or $10 with tax.", "$5-$10", "US$5 and US$ 6", "$HOME/$USER", "a_b * c_d | $"],
)
def test_plain_text_with_dollar_signs_is_unchanged(text):
    assert render_inline(text) == text and not list(find_formula_errors(text))


def test_indented_text_keeps_its_layout():
    html = render_statement("Return\n\n    a  + b\n      - c\n\nx: input\ny: output")
    assert '<pre class="preformatted">a  + b\n  - c</pre><p>x: input<br>y: output</p>' in html


def test_wrapped_chinese_gets_no_space():
    line = "似然可能是概率密度，因此可以大于零，也可以非常小，"
    assert f"{line}某些" in render_statement(f"{line}\n某些")


def test_punctuation_stays_with_its_formula():
    assert render_inline("$x$, $y$").endswith(
        '</math>,</span> <span class="math inline"><math><mi>y</mi></math></span>'
    )


def test_invalid_formula_is_reported_and_shown_as_written():
    assert render_inline(r"$\nosuch{a<b}$") == r"$\nosuch{a&lt;b}$"
    [error] = find_formula_errors(r"See $\nosuch{a}$.")
    assert r"$\nosuch{a}$ does not convert" in error


def test_text_never_becomes_html():
    pieces = ["<script>", "<img src=x>", "$", "$$", "`", "\\text{", "}", "\\operatorname{", '"']
    pieces += ["\n", "\n\n", "- ", ">>> ", "Notes: ", " ", "\\href{", "\\label{", "\\tag{", "{"]
    rng = random.Random(0)
    for _ in range(3000):
        text = "".join(rng.choices(pieces, k=rng.randint(1, 9)))
        tags = {tag for tag, _ in list_tags(render_statement(text))}
        assert not tags & {"script", "img", "a"}, text
