import os
import subprocess
import sys

PROGRAM = """
import goodgame

model = goodgame.Model(data="xor")
model.train()
model.grow(layer=1)
model.predict([0, 1])
model.save("xor.safetensors")
assert goodgame.load("xor.safetensors", "xor").test().accuracy == 1
"""


def test_work_on_a_table_does_not_unpack_mnist(tmp_path):
    environment = os.environ | {"GOODGAME_HOME": str(tmp_path / "home")}
    subprocess.run([sys.executable, "-c", PROGRAM], cwd=tmp_path, env=environment, check=True)
    assert not (tmp_path / "home").exists()
