"""The data of chapter 1's worked examples."""

import numpy as np

# Three fruits, described by shape, peeling and taste.
FRUIT_VALUES = [["round", "flat", "long"], ["hard", "easy"], ["sweet-sour", "sour", "sweet"]]
FRUITS = [["round", "hard", "sweet-sour"], ["flat", "easy", "sour"], ["long", "hard", "sweet"]]
FRUIT_LABELS = ["orange", "tangerine", "orange"]

# Ten noisy samples of sin(2πx). The notes only plot them: these values reproduce their fits.
SINE_X = np.arange(10) / 9
SINE_Y = np.array(
    [0.349486, 0.830839, 1.007332, 0.971507, 0.133066]
    + [0.166823, -0.848307, -0.445686, -0.563567, 0.261502]
)
