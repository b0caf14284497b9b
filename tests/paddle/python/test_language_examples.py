"""The examples that run published language models, which the tests download from the hub."""

import importlib
import sys

import huggingface_hub
import numpy as np
import onnxruntime
import pytest
from numpy.testing import assert_allclose

import paddlet as pl
from checks import ROOT, run

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
SMOLLM = "HuggingFaceTB/SmolLM2-135M-Instruct"


@pytest.fixture
def example(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "examples")
    return importlib.import_module


def downloaded(download, *arguments):
    try:
        return download(*arguments)
    except (OSError, huggingface_hub.errors.HfHubHTTPError) as error:
        pytest.skip(f"the hub does not give {arguments[0]}: {error}")


def test_sentence_embeddings_match_onnx_runtime(example):
    folder = downloaded(example("hub").folder_of, MINILM)
    session = onnxruntime.InferenceSession(
        downloaded(huggingface_hub.hf_hub_download, "Xenova/all-MiniLM-L6-v2", "onnx/model.onnx")
    )
    module = example("embed_sentences")
    encoder = module.Encoder(folder)
    for sentences in (
        [""],
        ["A man is eating.", "Größe", "word " * 40],
        ["very long " * 400, "Short."],
    ):
        ids, mask = module.tokenize(folder, sentences)
        feed = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
        total = (session.run(None, feed)[0] * mask[..., None]).sum(axis=1)
        assert_allclose(
            encoder(ids, mask), total / np.linalg.norm(total, axis=1, keepdims=True), atol=2e-6
        )
    text = run(
        sys.executable,
        ROOT / "examples/embed_sentences.py",
        "--model",
        folder,
        "A man is eating.",
        "Someone has a meal.",
        "It is raining.",
    )
    same, alike, unlike = map(float, text.split()[:3])
    assert same == 1 > alike > 0.5 > unlike


def test_decoding_with_a_cache(example):
    folder = downloaded(example("hub").folder_of, SMOLLM)
    module = example("generate_text")
    decoder, tokenizer = (
        module.Decoder(folder),
        module.Tokenizer.from_file(folder / "tokenizer.json").compile(),
    )
    prompt = tokenizer.encode("The capital of France is").ids
    assert tokenizer.decode(list(decoder.continuation(prompt, 2))) == " Paris."
    whole, _ = decoder(pl.asarray([prompt]), decoder.empty_cache())
    _, cache = decoder(pl.asarray([prompt[:2]]), decoder.empty_cache())
    assert_allclose(decoder(pl.asarray([prompt[2:]]), cache)[0], whole, atol=1e-3)
