"""Letters and scribbles, to measure how many of them a network notices are not digits. Nothing is trained on them."""

import string

import numpy as np

from scripts.generate_digits import TYPEFACES, pick, scanned, typeset, written

# In the notation of scripts/digit_forms.py. Letters that look just like digits, such as O, I and S, are included.
LETTERS = {
    "A": "09 40, 99 | 26 76",
    "B": "10 19 | 10 60 82 64 24, 75 97 69 19",
    "C": "81 50 12 05 28 59 88",
    "D": "10 19 | 10 61 94 78 19",
    "E": "90 10, 19, 99 | 14 74",
    "F": "90 10, 19 | 14 74",
    "G": "81 50 12 05 28 59 88 95, 55",
    "H": "10 19 | 80 89 | 15 85",
    "I": "50 59 | 20 80 | 29 89",
    "J": "70 76 59 29 07",
    "K": "10 19 | 80 15, 99",
    "L": "10 19, 99",
    "M": "09 10, 56, 80, 99",
    "N": "09 10, 89, 90",
    "O": "40 11 04 18 49 88 94 81 40",
    "P": "10 19 | 10 60 92 75 15",
    "Q": "40 11 04 17 48 87 94 81 40 | 56 99",
    "R": "10 19 | 10 60 82 64 14, 99",
    "S": "81 50 11 23 75 87 49 08",
    "T": "00 90 | 50 59",
    "U": "00 06 29 69 96 90",
    "V": "00 49, 90",
    "W": "00 29, 53, 79, 90",
    "X": "00 99 | 90 09",
    "Y": "00 45, 90 | 45 49",
    "Z": "00 90, 09, 99",
    "a": "73 42 04 18 47 73, 77 99",
    "b": "10 19 | 16 44 86 78 49 18",
    "c": "83 52 14 17 58 87",
    "d": "75 44 16 28 59 77 | 80 89",
    "e": "15 64 82 41 04 18 59 98",
    "f": "81 60 42 49 | 14 74",
    "g": "71 40 12 24 54 71, 77 59 18",
    "h": "10 19, 25 54 86 89",
    "i": "54 59 | 50 51",
    "j": "63 67 49 28 | 60 61",
    "k": "10 19 | 73 16, 89",
    "l": "50 59",
    "m": "03 08, 14 33 44 48, 54 73 94 98",
    "n": "12 18, 24 52 84 88",
    "o": "42 13 05 27 48 87 95 73 42",
    "p": "10 19 | 11 50 82 64 14",
    "q": "71 40 12 24 54 71, 79, 97",
    "r": "22 29, 34 62 93",
    "s": "82 41 13 45 76 58 17",
    "t": "40 47 59 88 | 13 83",
    "u": "02 06 38 66 72, 77 98",
    "v": "02 48, 92",
    "w": "02 17 38 54, 68 87 92",
    "x": "02 98 | 92 08",
    "y": "10 45 | 80 45 19",
    "z": "02 92, 08, 98",
}


def non_digits(each=10, seed=0, typefaces=TYPEFACES):
    """Rows of inputs, by kind: `each` of every letter written and typeset, and as many scribbles."""
    random = np.random.default_rng(seed)
    kinds = {
        "written letters": [written(form, random) for form in [*LETTERS.values()] * each],
        "typeset letters": [typeset(letter, pick(typefaces, random), random) for letter in string.ascii_letters * each],
        "scribbles": [written(_scribble(random), random) for _ in range(len(LETTERS) * each)],
    }
    return {kind: np.array([scanned(paper, random) for paper in papers]) for kind, papers in kinds.items()}


def _scribble(random):
    """One or two strokes, each through five to nine random points."""
    strokes = (random.integers(100, size=random.integers(5, 10)) for _ in range(random.integers(1, 3)))
    return " | ".join(" ".join(f"{point:02}" for point in stroke) for stroke in strokes)
