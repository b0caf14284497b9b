"""Finds a model that was published on the Hugging Face hub."""

import pathlib

import huggingface_hub

FILES = ["config.json", "tokenizer.json", "model.safetensors"]


def folder_of(model: str) -> pathlib.Path:
    """`model` is a folder with those files, or a name on the hub. A download is kept."""
    if pathlib.Path(model).is_dir():
        return pathlib.Path(model)
    return pathlib.Path(huggingface_hub.snapshot_download(model, allow_patterns=FILES))
