"""Continues a text with a small language model of Llama's design, one token at a time.

    pip install . huggingface_hub 'tokenizers>=1'
    python examples/generate_text.py "The capital of France is"

--model takes another such model, by its name on the hub or as a folder.
"""

import argparse
import json
import pathlib
from collections.abc import Iterator

from hub import folder_of
from tokenizers import Tokenizer

import paddlet as pl
from paddlet.nn import functional as F

Cache = list[tuple[pl.Tensor, pl.Tensor]]
"""For each layer, the keys and values of the tokens so far."""


class Decoder:
    def __init__(self, folder: pathlib.Path) -> None:
        self.config = json.loads((folder / "config.json").read_text())
        if self.config["model_type"] != "llama" or self.config.get("rope_scaling"):
            raise SystemExit(f"{folder} is no Llama with plain rotary embeddings")
        stored = pl.load_safetensors(folder / "model.safetensors")
        self.weights = {
            name.removeprefix("model.").removesuffix(".weight"): weight.astype("float32")
            for name, weight in stored.items()
        }
        self.weights.setdefault("lm_head", self.weights["embed_tokens"])
        self.head_size = self.config["hidden_size"] // self.config["num_attention_heads"]

    def linear(self, x: pl.Tensor, name: str) -> pl.Tensor:
        return F.linear(x, self.weights[name], transposed=True)

    def norm(self, x: pl.Tensor, name: str) -> pl.Tensor:
        return F.rms_norm(x, self.weights[name], epsilon=self.config["rms_norm_eps"])

    def attend(
        self, x: pl.Tensor, keys: pl.Tensor, values: pl.Tensor, name: str
    ) -> tuple[pl.Tensor, ...]:
        query, key, value = (
            self.linear(x, f"{name}.{part}_proj")
            .reshape(*x.shape[:2], -1, self.head_size)
            .swapaxes(1, 2)
            for part in "qkv"
        )
        positions = keys.shape[2] + pl.arange(x.shape[1])
        query, key = (
            F.rotary_embedding(y, positions, base=self.config["rope_theta"]) for y in (query, key)
        )
        keys, values = pl.concat([keys, key], 2), pl.concat([values, value], 2)
        mixed = F.attention(query, keys, values, causal=True).swapaxes(1, 2).reshape(x.shape)
        return self.linear(mixed, f"{name}.o_proj"), keys, values

    @pl.jit
    def __call__(self, ids: pl.Tensor, cache: Cache) -> tuple[pl.Tensor, Cache]:
        """The scores of the token that follows `ids`, and the cache with those in it."""
        x, grown = self.weights["embed_tokens"][ids], []
        for i, (keys, values) in enumerate(cache):
            name = f"layers.{i}"
            change, keys, values = self.attend(
                self.norm(x, f"{name}.input_layernorm"), keys, values, f"{name}.self_attn"
            )
            grown.append((keys, values))
            x += change
            y = self.norm(x, f"{name}.post_attention_layernorm")
            gated = F.silu(self.linear(y, f"{name}.mlp.gate_proj")) * self.linear(
                y, f"{name}.mlp.up_proj"
            )
            x += self.linear(gated, f"{name}.mlp.down_proj")
        return self.linear(self.norm(x[:, -1], "norm"), "lm_head"), grown

    def empty_cache(self) -> Cache:
        nothing = pl.zeros((1, self.config["num_key_value_heads"], 0, self.head_size))
        return [(nothing, nothing)] * self.config["num_hidden_layers"]

    def continuation(self, prompt: list[int], most: int) -> Iterator[int]:
        """The likeliest token, again and again."""
        ids, cache = pl.asarray([prompt]), self.empty_cache()
        for _ in range(most):
            scores, cache = self(ids, cache)
            ids = scores.argmax(axis=1, keepdims=True)
            if pl.isin(ids, self.config["eos_token_id"]):
                return
            yield int(ids)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("prompt")
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument("--tokens", type=int, default=40, help="the most to add")
    options = parser.parse_args()
    if not options.prompt:
        parser.error("the prompt is empty")
    folder = folder_of(options.model)
    tokenizer = Tokenizer.from_file(folder / "tokenizer.json").compile()
    prompt = tokenizer.encode(options.prompt).ids
    stream = tokenizer.decode_stream(prompt)
    print(options.prompt, end="")
    for token in Decoder(folder).continuation(prompt, options.tokens):
        print(stream.step(token) or "", end="", flush=True)
    print()


if __name__ == "__main__":
    main()
