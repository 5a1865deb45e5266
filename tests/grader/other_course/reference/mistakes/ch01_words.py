from grader import mistake

mistake("initials", "The letters must be capitals.", change={".upper()": ""})
mistake(
    "initials",
    "The last letter needs its full stop too.",
    change={'"".join': '".".join', ' + "."': ""},
)
mistake("word_counts", "'The' and 'the' are one word.", change={".lower()": ""})


@mistake("word_counts", "Each count is 1. Add to the count that is already there.")
def never_adds(text):
    return dict.fromkeys(text.lower().split(), 1)


mistake("shared_words", "These are the words of either text, not of both.", change={"&": "|"})
mistake("shared_words", "These are the words of the first text alone.", change={"&": "-"})
mistake("minutes", "An hour has 60 minutes.", change={"60 * hour": "100 * hour"})
mistake("minutes", "One bad part is enough to refuse a time.", change={" or ": " and "})
mistake("powers", "Start with the power 0.", change={"range(count)": "range(1, count + 1)"})
mistake(
    "powers",
    "A float keeps only 16 digits. Stay with integers.",
    change={"base**k": "int(float(base) ** k)"},
)
