import pytest

from rbfbench import config
from rbfbench.core.errors import InputError

HEAD = "dataset: {name: three_peaks}\n"
BOMB = "a: &a [1,1,1,1,1,1,1,1,1,1]\n" + "".join(
    f"{new}: &{new} [{', '.join([f'*{old}'] * 10)}]\n"
    for old, new in zip("abcdefgh", "bcdefghi", strict=True)
)

# What follows the first line, the line to blame, and words of the message.
BAD = [
    ("netwrok:\n  units: 3", 3, "did you mean 'network'?"),
    ("network:\n  unitz: 3", 3, "'network.unitz'; did you mean 'units'?"),
    ("units: 3", 2, "did you mean 'network.units'?"),
    ("network:\n  runs: 3", 3, "belongs at the top level"),
    ("optimizer:\n  name: pso\n  particels: 3", 4, "did you mean 'particles'?"),
    ("optimizer:\n  name: psoo\n  particles: 30", 3, "did you mean 'pso'?"),
    ("optimizer:\n  particles: 30", 3, "needs a name"),
    ("network:\n  variant: reducd", 3, "did you mean 'reduced'?"),
    ("runs: 2\nseed: 1\nruns: 3", 4, "duplicate key 'runs' (first at"),
    ("network: {units: 3}\nnetwork.units: 4", 3, "duplicate key 'network.units'"),
    ("runs: many", 2, "must be a whole number, not many"),
    ("runs: 2.5", 2, "must be a whole number"),
    ("runs: true", 2, "must be a whole number"),
    ("network: 3", 2, "must be keys with values"),
    ("network: {bias: no}", 2, "true or false"),
    ("network: {units: 3..8}", 2, "goes under `sweep`"),
    ("network: {units: 1e12}", 2, "at most 10,000 or 'auto'"),
    ("penalty: .nan", 2, "finite"),
    ("bounds:\n  centers: [0, 1]\n  widths: [0.7, 0.02]", 4, "low (0.7) is above high"),
    ("bounds:\n  widths: [0.7]", 3, "[low, high]"),
    ("optimizer:\n  name: pso\n  particles: {between: [40, 15]}", 4, "above high"),
    ("optimizer:\n  name: pso\n  particles: {between: [15, 1e12]}", 4, "at most"),
    ("optimizer:\n  name: pso\n  particles: {between: 15}", 4, "two numbers"),
    ("runs: {between: [1, 3]}", 2, "cannot be drawn"),
    ("sweep:", 2, "sweep is empty"),
    ("sweep:\n  network.units: []", 3, "is empty"),
    ("sweep:\n  network.units: 8..3", 3, "write 3..8"),
    ("sweep:\n  network.units: 3:8", 3, "such as 3..8"),
    ("sweep:\n  network.units: [3, 3]", 3, "twice"),
    ("sweep:\n  network.unit: [3, 4]", 3, "did you mean 'units'?"),
    ("sweep:\n  network.units:\n  - 3\n  - 0", 5, "network.units=0"),
    ("sweep:\n  network.units: 1..99999999999", 3, "list fewer"),
    ("sweep:\n  network.units: 1..900\n  seed: 1..800", 3, "720,000 combinations"),
    ("runs: 900000\nsweep:\n  network.units: 1..3", 2, "lower runs"),
    ("optimizer: least_squares\nsweep:\n  strategy: [1, 2]", 4, "set strategy: 1"),
    ("methods:\n  a: {}\n  b:\n    stratgy: 1", 5, "did you mean 'strategy'?"),
    ("methods: {}", 2, "needs labels"),
    ("methods:\n  a: {refit: true}", 3, "top level"),
    ("methods: {swarm: {}}\nreport: {control: swram}", 3, "did you mean 'swarm'?"),
    ("datasets: {wave: {name: sinc}}\nreport: {control: wave}", 3, "no method is 'wave'"),
    ("datasets:\n  mine:\n    path: absent.csv\n    target: y", 4, "there is no file"),
    ("name: ../elsewhere", 2, "plain name"),
    ("optimizer: PSO", 2, "did you mean 'pso'?"),
    ("optimizer: mine", 2, "--plugin FILE"),
    ("methods:\n  pso:\n  ga:", 3, "write `pso: {optimizer: pso}`"),
    ("bounds.widths: [0.1, 0.2]\nnetwork.width: 5", 3, "outside bounds.widths"),
    ("placement: gap\nsweep:\n  network.units: [3, auto]", 4, "changes nothing"),
    ("placement: gap\nsweep:\n  penalty: [0, 1]", 4, "changes nothing"),
    ("network.variant: sigmoid\nsweep:\n  network.bias: [true, false]", 4, "changes nothing"),
    (
        "optimizer: pso\nbudget.evaluations: 9\nsweep:\n  optimizer.iterations: [1, 2]",
        5,
        "changes nothing",
    ),
    ("network:\n\tunits: 3", 3, "spaces, not tabs"),
    ("runs: 2\nseed:\xa01\n", 5, "no-break spaces"),
    ("runs: !!python/object/apply:os.getpid []", 2, "remove the tag"),
    ("runs: &a [*a]", 2, "alias holds itself"),
    ("runs: " + "[" * 30 + "]" * 30, 2, "nested"),
    (BOMB, 2, "fewer aliases"),
]


@pytest.mark.parametrize(("text", "line", "words"), BAD, ids=[case[0][:40] for case in BAD])
def test_a_bad_config_is_refused_with_line_and_remedy(tmp_path, text, line, words):
    path = tmp_path / "bad.yaml"
    path.write_text(HEAD + text + "\n", encoding="utf-8")
    with pytest.raises(InputError) as refusal:
        config.load(path)
    assert str(refusal.value).startswith(f"{path}:{line}: ")
    assert words in str(refusal.value)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"", "rbfbench init"),
        (b"x,y\n1,2\n", "rbfbench init"),
        (b"runs: 2\n", "no data is named"),
        (b"datset: {name: sinc}\n", "did you mean 'dataset'?"),
        (b"# caf\xe9\nruns: 2\n", "Save it as UTF-8"),
        (b"#" * 300_000, "too large"),
        (b"[" * 5000, "nested"),
    ],
    ids=range(7),
)
def test_a_file_that_is_no_config(tmp_path, content, words):
    (tmp_path / "bad.yaml").write_bytes(content)
    with pytest.raises(InputError) as refusal:
        config.load(tmp_path / "bad.yaml")
    assert words in str(refusal.value)


def test_a_misspelled_file_name_suggests_its_neighbor(tmp_path):
    (tmp_path / "study.yaml").write_text(HEAD)
    with pytest.raises(InputError, match=r"did you mean .*study\.yaml"):
        config.load(tmp_path / "stduy.yaml")


@pytest.mark.parametrize("override", ["runs", "runs=x", "rnus=2", "methods.a.runs=2", "runs=[1"])
def test_a_bad_override_is_named(override):
    with pytest.raises(InputError) as refusal:
        config.load({"dataset": "sinc"}, [override])
    assert str(refusal.value).startswith(f"--set {override}: ")


@pytest.mark.parametrize(
    ("override", "end"), [("methods.x.runs=2", "there are none"), ("name=../../x", "not ../../x")]
)
def test_no_idle_advice_is_given(override, end):
    with pytest.raises(InputError, match=f"{end}$"):
        config.load({"dataset": "sinc"}, [override])
