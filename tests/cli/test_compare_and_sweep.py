import pytest


def test_a_sweep_saves_networks_that_compare_scores_alike(run, result, tmp_path):
    words = ["--layers", "784-10", "784-2-10", "then", "784-4-10", "--last-sample", 2000, "--out", tmp_path / "a"]
    swept = result("sweep", *words, "--vary", "learning-rate", "0,01", "0.05")["networks"]
    assert [each["parameters"] for each in swept] == [7840, 7840, 3176, 3176]
    files = sorted((tmp_path / "a").iterdir())
    compared = result("compare", *files)
    assert [each["test_accuracy"] for each in compared["networks"]] == [each["test_accuracy"] for each in swept]
    assert compared["networks"][0]["test_accuracy"] == result("test", files[0])["test_accuracy"]
    best = max(compared["networks"], key=lambda each: each["test_accuracy"])
    assert compared["best_two"]["names"][0] == best["name"]

    twin = files[0].rename(tmp_path / files[1].name)
    code, out, _ = run("compare", twin, files[1])
    assert code == 0 and out.splitlines()[1].startswith(str(twin)), "files of one name go by their paths"
    assert f"{swept[0]['test_accuracy']:.2%}" in out.splitlines()[1] and "noise" in out


def test_a_table_is_swept_and_compared(result, run, tmp_path):
    swept = result("sweep", "--data", "xor", "--layers", "2-1", "2-6-1", "--epochs", 600, "--out", tmp_path)["networks"]
    assert swept[0]["test_accuracy"] < 1 == swept[1]["test_accuracy"]
    assert result("compare", tmp_path / "2-6-1.safetensors", "--data", "xor")["best_two"] is None
    code, _, err = run("compare", *tmp_path.iterdir())
    assert code == 1 and "does not fit MNIST" in err


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["sweep", "--vary", "speed", "1"], "cannot vary"),
        (["sweep", "--vary", "seed=1,2", "--seed", "3"], "given twice"),
        (["sweep", "--vary", "seed"], "Give the values"),
        (["sweep", "--layers", "784-1..500-10"], "at most 100"),
        (["compare", "missing.safetensors"], "missing.safetensors"),
    ],
)
def test_a_mistake_gets_one_line(run, words, cause):
    code, out, err = run(*words)
    assert (code, out, err.count("\n")) == (1, "", 1) and cause in err


def test_other_peoples_networks_are_compared(result, corpus):
    files = [corpus / "models/nnayz/mnist_weights.npz", corpus / "models/Bilalharoon/mnist_weights.npz"]
    compared = result("compare", *files)
    assert [each["test_accuracy"] for each in compared["networks"]] == pytest.approx([0.9716, 0.9383], abs=3e-4)
    assert compared["best_two"]["p_value"] < 1e-9
