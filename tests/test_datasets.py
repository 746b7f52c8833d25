"""Datasets as domains, arrays as targets, tolerances, and models as their makers export them."""

import warnings
from types import SimpleNamespace

import numpy as np
import pytest

import exactcert as ec
from tests.support import ROOT, onnx_file, parity
from tests.tiny_models import CLASSIFIER, save_stand_ins

WORDS = [f"word {'x' * (n % 7)}{n}" for n in range(100)]


def lengths(texts):
    return [len(text) for text in texts]


@pytest.mark.parametrize("domain", [WORDS, tuple(WORDS), np.array(WORDS), iter(WORDS)])
def test_strings_against_an_array_of_labels(domain):
    labels = np.array(lengths(WORDS))
    labels[[3, 70]] = 0
    result = ec.audit(lengths, labels, domain=domain)
    assert (result.errors, result.counterexamples) == (2, [3, 70])
    assert result.mismatches[0] == ec.Mismatch("word xxx3", 9, 0)
    assert "row 3, 'word xxx3': got 9, expected 0" in str(result)


def test_text_for_answers_and_a_function_of_one_input():
    def answer(prompt):
        a, b = prompt.split("+")
        return str((int(a) + int(b)) % 100)

    prompts = [f"{a}+{a}" for a in range(52)]
    sums = [str(2 * a) for a in range(52)]
    with pytest.raises(ec.InputError, match="`one_at_a_time`"):
        ec.audit(answer, sums, domain=prompts)
    result = ec.audit(answer, sums, domain=prompts, one_at_a_time="model")
    assert result.mismatches == [ec.Mismatch("50+50", "0", "100"), ec.Mismatch("51+51", "2", "102")]


@pytest.mark.parametrize("n", [2, 3, 6])
def test_the_error_for_a_wrong_shape_points_to_the_option(run, refusal, write, n):
    write("m.py", "def f(bits): return sum(bits) % 2")
    line = f"audit m.py:f --target parity:{n}"
    assert "--one-at-a-time" in refusal(line)
    assert run(f"{line} --one-at-a-time model").status == 0


def test_images_keep_their_type_and_their_errors_are_a_domain(run, write):
    images = np.random.default_rng(0).integers(256, size=(50, 3, 20, 20), dtype=np.uint8)
    np.save("images.npy", images)
    np.save("labels.npy", (images[:, 0, 0, 0] > 100) * 1.0)
    write("m.py", "def f(x): return (x[:, 0, 0, 0] > 128) & (x.dtype == 'uint8')")
    line = "audit m.py:f --target labels.npy --json --domain"
    result = run(f"{line} images.npy --save-errors e.npy -o kept --report r.html")
    wrong = np.flatnonzero((images[:, 0, 0, 0] > 100) & (images[:, 0, 0, 0] <= 128))
    assert result["counterexamples"] == wrong.tolist()
    assert result["mismatches"][0]["input"] == "<uint8 array of shape (3, 20, 20)>"
    assert np.array_equal(np.load("e.npy"), images[wrong])
    assert ec.certify("kept").examples == [wrong[0]]
    assert set(run(f"{line} images.npy --samples 200")["counterexamples"]) <= set(wrong)


def test_named_arrays_go_to_keywords_and_to_named_inputs(run, refusal, write, tmp_path):
    np.savez("data.npz", b=np.arange(40), a=np.full(40, 2.0))
    write("m.py", "def f(a, b): return np.minimum(b - a, 35)\nimport numpy as np")
    onnx_file(
        tmp_path,
        """(float[N] a, float[N] b) => (float[N] sum, float[N] gap) {
            sum = Add(a, b)
            gap = Sub(b, a)
        }""",
    )
    flags = "--target m.py:f --atol 0.5 --json --domain"
    assert "say which counts, as in model.onnx:sum" in refusal(f"audit m.onnx {flags} data.npz")
    result = run(f"audit m.onnx:gap {flags} data.npz --save-errors e.npz")
    assert result["mismatches"][0] == {
        "input": {"b": 38, "a": 2},
        "got": 36,
        "expected": 35,
        "ports": None,
    }
    assert run(f"audit m.onnx:gap {flags} e.npz")["errors"] == 2
    assert "name an array for 'b'" in refusal(f"audit m.onnx:gap {flags} bits:2")


@pytest.mark.parametrize(
    ("domain", "target", "cause"),
    [
        ({"a": [1, 2], "b": [1]}, [0, 0], "'a' has 2, 'b' has 1"),
        (["a", "b"], [0], "1 labels, and the domain 2"),
        (["a", "b"], [0, np.nan], "row 1 is NaN"),
        (["a", "b"], [0, "b"], "without changing it"),
        (["a", "b"], "or:2", "takes rows of 2 numbers"),
        ([], [0], "no rows"),
        (7, [0], "has none"),
    ],
)
def test_data_that_does_not_fit(domain, target, cause):
    with pytest.raises(ec.InputError, match=cause):
        ec.audit(lengths, target, domain=domain)


def test_a_pickle_in_an_npz_is_never_loaded(refusal):
    np.savez("d.npz", a=np.array([object()]))
    assert "cannot be read as .npz" in refusal("audit or:1 --target or:1 --domain d.npz")


@pytest.mark.parametrize(("atol", "rtol"), [(0, None), (0.01, None), (None, 0.02), (0.005, 0.01)])
def test_tolerances_are_numpys(atol, rtol):
    def series(x):
        return np.where(x > 1.9, np.inf, x - x**3 / 6)

    def sine(x):
        return np.where(x > 1.95, np.inf, np.sin(x))

    xs = np.linspace(0, 2, 200)
    agrees = np.isclose(series(xs), sine(xs), atol=atol or 0, rtol=rtol or 0)
    assert ec.audit(series, sine, domain=xs, atol=atol, rtol=rtol).errors == (~agrees).sum()


def test_results_can_be_asserted():
    assert ec.audit("or:3", "or:3") and not ec.audit("and:3", "or:3")
    assert not ec.audit("or:3", "or:3", samples=5)
    assert ec.assert_exact(parity, "parity:3").errors == 0
    with pytest.raises(AssertionError, match="001: got 0, expected 1"):
        ec.assert_exact("and:3", "or:3")


def test_the_ports_that_differ_are_named(write):
    ports = "INPUT(a)\nINPUT(b)\nOUTPUT(p)\nOUTPUT(q)\np = BUFF(a)\n"
    result = ec.audit(
        write("a.bench", ports + "q = OR(a, b)"), write("b.bench", ports + "q = XOR(a, b)")
    )
    assert result.mismatches == [ec.Mismatch("11", "11", "10", ["q"])]


SUM = "<float half = {1.5}> { total = ReduceSum<keepdims = 0>(x, axes)\n y = Sub(total, half) }"
GRAPHS = {
    "a mask": """(int64[N, T] attention_mask, int64[N, T] input_ids) => (float[N] y)
        <float half = {1.5}, int64[1] axes = {1}> {
        kept = Mul(input_ids, attention_mask)
        x = Cast<to = 1>(kept)
        total = ReduceSum<keepdims = 0>(x, axes)
        y = Sub(total, half) }""",
    "a batch of one": "(float[1, 3] x) => (float[1] y) "
    + SUM.replace("<", "<int64[1] axes = {1}, ", 1),
    "no batch": "(float[3] x) => (float y) " + SUM.replace("<", "<int64[1] axes = {0}, ", 1),
    "a batch that only seems dynamic": """(float[N, 3] given) => (float[1] y)
        <float half = {1.5}, int64[1] axes = {1}, int64[2] shape = {1, 3}> {
        x = Reshape(given, shape)
        total = ReduceSum<keepdims = 0>(x, axes)
        y = Sub(total, half) }""",
    "bfloat16": """(bfloat16[N, 3] given) => (bfloat16[N] narrow) <float half = {1.5}, int64[1] axes = {1}> {
        x = Cast<to = 1>(given)
        total = ReduceSum<keepdims = 0>(x, axes)
        y = Sub(total, half)
        narrow = Cast<to = 16>(y) }""",
}


@pytest.mark.parametrize("graph", GRAPHS)
def test_onnx_as_exporters_write_it(tmp_path, graph):
    path = onnx_file(tmp_path, GRAPHS[graph])
    assert ec.audit(path, "majority:3", threshold=0)
    rows = np.tile(ec.bits(3).rows(0, 8), (5, 1))
    assert ec.audit(path, "or:3", domain=rows, threshold=0).errors == 15


def test_a_classifier_is_audited_on_its_label(tmp_path):
    graph = """(int64[N, 1] x) => (float[N, 1] probabilities, int64[N, 1] label) {
        probabilities = Cast<to = 1>(x)
        label = Identity(x) }"""
    assert ec.audit(onnx_file(tmp_path, graph), "or:1").dtype == "int64"


@pytest.mark.parametrize("form", ["plain", "exported", "dynamic", "frozen"])
def test_pytorch_modules_in_every_form(form):
    import torch

    layer = torch.nn.Linear(7, 1).eval()
    layer.weight.data[:], layer.bias.data[:] = 1, -3.5
    example = (torch.zeros(3, 7),)
    with warnings.catch_warnings(action="ignore"):
        module = {
            "plain": lambda: layer,
            "exported": lambda: torch.export.export(layer, example).module(),
            "dynamic": lambda: torch.export.export(
                layer, example, dynamic_shapes=[{0: torch.export.Dim("batch")}]
            ).module(),
            "frozen": lambda: torch.jit.freeze(torch.jit.script(layer)),
        }[form]()
    assert ec.audit(module, "majority:7", threshold=0)


def test_a_module_takes_named_tensors_and_gives_logits():
    import torch

    class Counts(torch.nn.Module):
        def forward(self, input_ids, attention_mask):
            ones = (input_ids * attention_mask).sum(dim=1)
            return SimpleNamespace(logits=torch.stack([2.5 - ones, ones - 2.5], dim=1))

    ids = torch.tensor(ec.bits(6).rows(0, 64))
    data = {"input_ids": ids, "attention_mask": torch.ones_like(ids)}
    assert ec.audit(Counts(), ids.sum(dim=1) >= 3, domain=data, argmax=True)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("padding", [{}, {"padding": True, "return_tensors": "pt"}])
def test_a_hugging_face_model_flips_as_in_a_plain_loop(tmp_path, monkeypatch, padding):
    import torch
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    monkeypatch.chdir(tmp_path)
    text = (ROOT / "examples/sentences.txt").read_text()
    save_stand_ins(text)
    model = AutoModelForSequenceClassification.from_pretrained(CLASSIFIER)
    int8 = torch.ao.quantization.quantize_dynamic(model, {torch.nn.Linear})
    tokens = AutoTokenizer.from_pretrained(CLASSIFIER)(text.splitlines(), **padding)

    def label(module, row):
        alone = {name: torch.as_tensor(column[row])[None] for name, column in tokens.items()}
        return module(**alone).logits.argmax()

    flips = [row for row in range(300) if label(int8, row) != label(model, row)]
    result = ec.audit(int8, model, domain=tokens, argmax=True)
    assert result.errors == len(flips) > 0
    assert result.counterexamples == flips[:10]
