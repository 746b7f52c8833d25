"""A dataset audit of a Hugging Face model, against a bare loop on the same batches."""

from pathlib import Path

import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

import exactcert as ec
from benchmarks.timing import against_the_best, race

NAME = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
SENTENCES = Path(__file__).parents[1] / "examples/sentences.txt"
BATCH = 32


def rows():
    model = AutoModelForSequenceClassification.from_pretrained(NAME)
    sentences = SENTENCES.read_text().splitlines()
    pairs = [f"{one} {other}" for one in sentences[::6] for other in sentences[::15]]
    tokenizer = AutoTokenizer.from_pretrained(NAME)
    for texts in (sentences, pairs):
        yield row(model, tokenizer(texts, padding=True, return_tensors="pt"))


def row(model, tokens):
    count = len(tokens["input_ids"])

    @torch.no_grad()
    def bare_loop():
        starts = range(0, count, BATCH)
        batches = ({name: t[at : at + BATCH] for name, t in tokens.items()} for at in starts)
        return torch.cat([model(**batch).logits.argmax(axis=1) for batch in batches])

    labels = bare_loop()
    labels[::50] ^= 1
    times, found = race(
        {
            "ours": lambda: ec.audit(model, labels, domain=tokens, argmax=True).errors,
            "a bare loop": lambda: int((bare_loop() != labels).sum()),
        },
        rounds=2,
    )
    assert found["ours"] == found["a bare loop"]
    return against_the_best(f"Audit of DistilBERT on {count:,} texts", times, 1 / 1.1)
