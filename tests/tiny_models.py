"""Small random models under the names that the tutorial loads, so that the tests need no network."""

from pathlib import Path

CLASSIFIER = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
LANGUAGE_MODEL = "distilbert/distilgpt2"


def save_stand_ins(text):
    """`from_pretrained` prefers a folder of the model's name, here in the working folder."""
    import tokenizers
    import torch
    import transformers as hf

    words = tokenizers.Tokenizer(tokenizers.models.WordLevel(unk_token="?"))
    words.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
    trainer = tokenizers.trainers.WordLevelTrainer(special_tokens=["?"], show_progress=False)
    words.train_from_iterator([text, *map(str, range(50))], trainer)
    tokenizer = hf.PreTrainedTokenizerFast(tokenizer_object=words, pad_token="?")
    size = words.get_vocab_size()
    torch.manual_seed(0)
    encoder = hf.DistilBertConfig(
        vocab_size=size, dim=16, hidden_dim=16, n_layers=1, n_heads=2, initializer_range=0.5
    )
    decoder = hf.GPT2Config(
        vocab_size=size, n_embd=16, n_layer=1, n_head=2, bos_token_id=0, eos_token_id=0
    )
    models = {
        CLASSIFIER: hf.DistilBertForSequenceClassification(encoder),
        LANGUAGE_MODEL: hf.GPT2LMHeadModel(decoder),
    }
    for name, model in models.items():
        model.save_pretrained(Path(name))
        tokenizer.save_pretrained(Path(name))
