"""Make the README's animation from a real run: scripts/run app scripts/animation.py"""

from pathlib import Path

import goodgame

ANIMATION = Path(__file__).resolve().parent.parent / "docs" / "learning.webp"
TEST_SAMPLES = (0, 1, 3, 4, 11, 30)

if __name__ == "__main__":
    model = goodgame.Model("784-16-16-10")
    model.figure("run", *TEST_SAMPLES, theme="dark", size=(880, 495)).save(ANIMATION)
    print(f"{ANIMATION}: {ANIMATION.stat().st_size / 1000:.0f} kB")
