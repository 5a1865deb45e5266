"""Translate the course's text in a result. Stored results stay in the source language."""

from msgspec.structs import replace

from grader.course.translation import Translator, load_translator
from grader.grading.result import CaseResult, ExerciseResult, Figure, Panel, Result
from grader.messages import Message, Text

# The parameters that hold a course's text, by message code or by its group.
_COURSE_PARAMETERS = {
    "expect": ("name", "entry"),
    "pattern.edge_case": ("edge",),
    "pattern.two_mistakes": ("first", "second"),
    "case.at_line": ("message",),
    "case.reference_fails": ("cause",),
}


def translate_result(result: Result) -> Result:
    """Return `result` in the active language. Its messages are translated when they are printed."""
    chapters = []
    for chapter in result.chapters:
        translator = load_translator(chapter.id)
        if translator.translations:
            exercises = [translate_exercise(e, translator) for e in chapter.exercises]
            title = translator.translate(chapter.title)
            chapter = replace(chapter, title=title, exercises=exercises)
        chapters.append(chapter)
    return replace(result, chapters=chapters)


def translate_exercise(exercise: ExerciseResult, translator: Translator) -> ExerciseResult:
    cases = [_translate_case(case, translator) for case in exercise.cases]
    diagnosis = exercise.diagnosis and translate_text(exercise.diagnosis, translator)
    return replace(exercise, cases=cases, diagnosis=diagnosis)


def translate_text(text: Text, translator: Translator) -> Text:
    if isinstance(text, str):
        return translator.translate(text)
    names = _COURSE_PARAMETERS.get(text.code) or _COURSE_PARAMETERS.get(text.code.split(".")[0], ())
    parameters = dict(text.parameters)
    for name, value in parameters.items():
        if isinstance(value, Message) or (isinstance(value, str) and name in names):
            parameters[name] = translate_text(value, translator)
    return Message(text.code, parameters)


def _translate_case(case: CaseResult, translator: Translator) -> CaseResult:
    detail = case.detail
    if detail:
        figures = tuple(_translate_figure(figure, translator) for figure in detail.figures)
        detail = replace(
            detail, message=translate_text(detail.message, translator), figures=figures
        )
    message = case.message and translate_text(case.message, translator)
    return replace(case, title=translator.translate(case.title), message=message, detail=detail)


def _translate_figure(figure: Figure, translator: Translator) -> Figure:
    panels = tuple(_translate_panel(panel, translator) for panel in figure.panels)
    return Figure(translate_text(figure.caption, translator), panels)


def _translate_panel(panel: Panel, translator: Translator) -> Panel:
    # The codec needs numpy, which the CI comment job does not install.
    from grader.protocol.codec import decode_value, encode_value

    layers = decode_value(panel.layers)
    for layer in layers:
        layer["label"] = translator.translate(str(layer["label"]))
        if layer["kind"] == "regions":
            names = layer["names"].items()
            layer["names"] = {value: translator.translate(str(name)) for value, name in names}
        elif layer["kind"] == "bars":
            layer["names"] = list(map(translator.translate, layer["names"]))
    x, y = (str(translate_text(label, translator)) for label in (panel.x, panel.y))
    return replace(panel, layers=encode_value(layers), x=x, y=y)
