"""Says how alike some sentences are, with a BERT encoder that is written in Paddlet.

    pip install . huggingface_hub 'tokenizers>=1'
    python examples/embed_sentences.py "A man is eating." "Someone has a meal." "It is raining."

--model takes another BERT with mean pooling, by its name on the hub or as a folder.
"""

import argparse
import json
import pathlib

import numpy as np
from hub import folder_of
from tokenizers import Padding, Tokenizer, Truncation

import paddlet as pl
from paddlet.nn import functional as F


class Encoder:
    def __init__(self, folder: pathlib.Path) -> None:
        self.config = json.loads((folder / "config.json").read_text())
        self.weights = pl.load_safetensors(folder / "model.safetensors")

    def linear(self, x: pl.Tensor, name: str) -> pl.Tensor:
        return F.linear(
            x, self.weights[f"{name}.weight"], self.weights[f"{name}.bias"], transposed=True
        )

    def norm(self, x: pl.Tensor, name: str) -> pl.Tensor:
        weight, bias = (self.weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        return F.layer_norm(x, weight, bias, epsilon=self.config["layer_norm_eps"])

    def layer(self, x: pl.Tensor, mask: pl.Tensor, name: str) -> pl.Tensor:
        by_head = (*x.shape[:2], self.config["num_attention_heads"], -1)
        query, key, value = (
            self.linear(x, f"{name}.attention.self.{part}").reshape(by_head).swapaxes(1, 2)
            for part in ("query", "key", "value")
        )
        mixed = F.attention(query, key, value, mask[:, None, None]).swapaxes(1, 2).reshape(x.shape)
        x = self.norm(
            x + self.linear(mixed, f"{name}.attention.output.dense"), f"{name}.attention.output"
        )
        inner = F.gelu(self.linear(x, f"{name}.intermediate.dense"))
        return self.norm(x + self.linear(inner, f"{name}.output.dense"), f"{name}.output")

    @pl.jit
    def __call__(self, ids: pl.Tensor, mask: pl.Tensor) -> pl.Tensor:
        """A vector of length 1 for each row of tokens. `mask` is 0 where a row is padded."""
        x = self.weights["embeddings.word_embeddings.weight"][ids]
        x += self.weights["embeddings.token_type_embeddings.weight"][0]
        x += self.weights["embeddings.position_embeddings.weight"][: ids.shape[1]]
        x = self.norm(x, "embeddings")
        for i in range(self.config["num_hidden_layers"]):
            x = self.layer(x, mask, f"encoder.layer.{i}")
        total = (x * mask[..., None]).sum(axis=1)
        return total / pl.linalg.norm(total, axis=1, keepdims=True)


def tokenize(folder: pathlib.Path, sentences: list[str]) -> tuple[np.ndarray, np.ndarray]:
    tokenizer = Tokenizer.from_file(folder / "tokenizer.json").compile()
    most = json.loads((folder / "config.json").read_text())["max_position_embeddings"]
    rows = tokenizer.encode_batch(sentences, padding=Padding(), truncation=Truncation(most))
    return np.array([row.ids for row in rows]), np.array([row.attention_mask for row in rows])


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("sentences", nargs="+")
    parser.add_argument("--model", default="sentence-transformers/all-MiniLM-L6-v2")
    options = parser.parse_args()
    folder = folder_of(options.model)
    vectors = Encoder(folder)(*tokenize(folder, options.sentences))
    for sentence, cosines in zip(options.sentences, vectors @ vectors.T, strict=True):
        print(*(f"{cosine:5.2f}" for cosine in cosines), sentence)


if __name__ == "__main__":
    main()
