"""Make the README's animation from a real run: scripts/run app scripts/animation.py"""

from pathlib import Path

from PIL import Image, ImageSequence

import goodgame

ANIMATION = Path(__file__).resolve().parent.parent / "docs" / "learning.gif"
TEST_SAMPLES = (0, 1, 3, 4, 11, 30)

if __name__ == "__main__":
    goodgame.Model("784-16-16-10").figure("run", *TEST_SAMPLES, theme="dark", size=(880, 495)).save(ANIMATION)
    with Image.open(ANIMATION) as whole:  # half of the frames are enough for a page that should load quickly
        first, *rest = [frame.convert("RGB") for frame in ImageSequence.Iterator(whole)][1::2]
    first.save(ANIMATION, save_all=True, append_images=rest, duration=[220] * len(rest) + [2000], loop=0)
    print(f"{ANIMATION}: {ANIMATION.stat().st_size / 1000:.0f} kB")
