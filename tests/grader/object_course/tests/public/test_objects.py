import io
import unittest
from collections.abc import Iterator
from datetime import date
from decimal import Decimal
from fractions import Fraction
from itertools import islice

import numpy as np
import pytest

from exercises.objects import (
    GIVEN_CAPACITY,
    LEARNING_RATE,
    Colour,
    EmptyError,
    Point,
    Stack,
    center,
    convert,
    count_up,
    memoize,
    objects,
    report,
    sort_rows,
)

SHARED = np.array([1, 2, 6], np.float32)


@pytest.mark.exercise("LEARNING_RATE")
def test_variable():
    assert type(LEARNING_RATE) is float and LEARNING_RATE * 32 == 1


@pytest.mark.exercise("Stack")
def test_methods_and_identity():
    stack = Stack()
    assert stack.push(1).push(2) is stack and type(stack) is Stack
    stack.label = "mine"
    assert (stack.label, len(stack), list(stack), stack.mean) == ("mine", 2, [2, 1], 1.5)
    assert type(stack.mean) is float and 2 in stack and not hasattr(stack, "absent")


@pytest.mark.exercise("Stack")
def test_operators():
    assert Stack([1]) + Stack.from_text("2 3") == Stack(range(1, GIVEN_CAPACITY + 1))


@pytest.mark.exercise("Stack")
class TestStack(unittest.TestCase):
    def test_context_manager(self):
        with Stack([1]) as stack:
            self.assertIsInstance(stack, Stack)
            self.assertEqual(stack.pop(), 1)
            stack.push(2)
        self.assertFalse(stack)

    def test_custom_exception(self):
        with self.assertRaises(EmptyError) as caught:
            Stack().pop()
        self.assertIs(type(caught.exception), EmptyError)
        self.assertEqual((caught.exception.args, caught.exception.size), (("empty",), 0))

    def test_subtests(self):
        for size in range(3):
            with self.subTest(size=size):
                self.assertEqual(len(Stack(range(size))), size)


@pytest.mark.exercise("count_up")
def test_endless_generator():
    numbers = count_up(5)
    assert isinstance(numbers, Iterator) and list(islice(numbers, 3)) == [5, 6, 7]


@pytest.mark.exercise("memoize")
def test_reentrant_callback():
    calls = []

    def compute(n):
        calls.append(n)
        return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)

    fibonacci = memoize(compute)
    assert fibonacci(10) == 55 and len(calls) == 11


@pytest.mark.exercise("memoize", "count_up")
def test_callback_exception_keeps_its_identity():
    error = type("Custom", (Exception,), {})()

    def raise_error(_):
        raise error

    with pytest.raises(type(error)) as caught:
        memoize(raise_error)(next(count_up(1)))
    assert caught.value is error


@pytest.mark.exercise("sort_rows")
def test_change_in_place():
    first, second = [5, 6], [1, 2]
    rows = [first, second, [4, 3]]
    assert sort_rows(rows) is rows
    assert rows == [[1, 2], [3, 4], [5, 6]] and rows[0] is second and rows[2] is first


@pytest.mark.exercise("center")
def test_argument_is_unchanged():
    assert center(SHARED).tolist() == [-2, -1, 3] and SHARED.tolist() == [1, 2, 6]


@pytest.mark.exercise("center")
def test_dtype():
    assert SHARED[0] == 1 and center(SHARED).dtype == np.float32


@pytest.mark.exercise("report")
def test_output(capsys):
    report("你好")
    assert capsys.readouterr() == ("你好\n", "2\n")


@pytest.mark.exercise("report")
def test_exception_class():
    with pytest.raises(ValueError) as caught:
        report("")
    assert type(caught.value) is ValueError and caught.value.args == ("no text", 0)


@pytest.mark.exercise("convert")
def test_typed_values():
    answer = convert(date(2024, 2, 28), Point(1, 2), Colour.RED)
    assert answer == (date(2024, 2, 29), Point(2, 1), Colour.BLUE, Fraction(1, 3), Decimal("0.1"))
    assert answer[1].get_norm() == 3


@pytest.mark.exercise("objects")
class TestTolerance(unittest.TestCase):
    def test_almost_equal(self):
        self.assertAlmostEqual(objects(io.StringIO("a\nb\n")), 2.0)

    def test_difference(self):
        assert abs(objects(io.StringIO("a\n")) - 1) < 1e-9

    def test_approx(self):
        assert objects(io.StringIO("a\nb\nc\n")) == pytest.approx(3)
