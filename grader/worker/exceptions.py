"""Exceptions from student code, as messages."""

from grader.messages import Message, build_message

_MAX_TEXT_LENGTH = 500


def get_exception_text(error: BaseException) -> str:
    try:
        return str(error)[:_MAX_TEXT_LENGTH].encode(errors="replace").decode()
    except Exception:  # __str__ is student code too
        return ""


def describe_exception(error: BaseException) -> Message:
    """Summarise `error` in a line, with advice where its own text gives none."""
    if isinstance(error, SystemExit):
        return build_message("worker.exit_call")
    if isinstance(error, MemoryError):
        return build_message("worker.memory_error")
    if isinstance(error, RecursionError):
        return build_message("worker.recursion_error")
    if isinstance(message := vars(error).get("grader_message"), Message):
        return message
    class_name = type(error).__name__
    if error.args and isinstance(error.args[0], Message):
        return build_message("worker.exception", class_name=class_name, text=error.args[0])
    text = get_exception_text(error)
    if isinstance(error, EOFError) and "reading a line" in text:
        return build_message("worker.input_call")
    if not text:
        return build_message("worker.bare_exception", class_name=class_name)
    return build_message("worker.exception", class_name=class_name, text=text)
