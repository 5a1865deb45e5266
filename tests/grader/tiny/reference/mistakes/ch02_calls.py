from grader import mistake

mistake("twice", "This applies f once.", change={"f(f(x))": "f(x)"})


@mistake("twice", "This doubles f(x).")
def doubles(f, x):
    return 2 * f(x)
