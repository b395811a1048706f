"""Fill CTranslate2's encoder specification from a BERT model's safetensors file."""

import json
import shutil
from pathlib import Path

import numpy as np
from ctranslate2.specs import common_spec, transformer_spec
from safetensors import SafetensorError
from safetensors.numpy import load_file

from tagsense.base.errors import TagsenseError

_ACTIVATIONS = {
    "gelu": common_spec.Activation.GELU,
    "gelu_new": common_spec.Activation.GELUTanh,
    "relu": common_spec.Activation.RELU,
}


def convert_bert(source: Path, output: Path, name: str) -> int:
    """Write the int8 model and its tokenizer into `output`. Returns the size of its vectors."""
    try:
        config = json.loads((source / "config.json").read_bytes())
        if config["model_type"] != "bert":
            raise TagsenseError(f"{name} is a {config['model_type']} model, and an encoder must be a BERT")
        spec = _filled_spec(config, load_file(source / "model.safetensors"))
    except (KeyError, TypeError, ValueError, SafetensorError) as error:
        raise TagsenseError(f"{name} could not be read as a BERT model ({error!r:.100})") from error
    spec.validate()
    spec.optimize(quantization="int8")
    output.mkdir(parents=True)
    spec.save(str(output))
    shutil.copyfile(source / "tokenizer.json", output / "tokenizer.json")
    return config["hidden_size"]


def _filled_spec(
    config: dict, weights: dict[str, np.ndarray]
) -> transformer_spec.TransformerEncoderModelSpec:
    weights = {key.removeprefix("bert."): value for key, value in weights.items()}

    def take(key: str) -> np.ndarray:
        return weights.pop(key).astype(np.float32, copy=False)

    def fill_linear(spec: common_spec.LinearSpec, *keys: str) -> None:
        spec.weight = np.concatenate([take(f"{key}.weight") for key in keys])
        spec.bias = np.concatenate([take(f"{key}.bias") for key in keys])

    def fill_norm(spec: common_spec.LayerNormSpec, key: str) -> None:
        spec.gamma, spec.beta = take(f"{key}.LayerNorm.weight"), take(f"{key}.LayerNorm.bias")

    encoder = transformer_spec.TransformerEncoderSpec(
        config["num_hidden_layers"],
        config["num_attention_heads"],
        pre_norm=False,
        activation=_ACTIVATIONS[config["hidden_act"]],
        layernorm_embedding=True,
    )
    encoder.scale_embeddings = False
    encoder.embeddings[0].weight = take("embeddings.word_embeddings.weight")
    # Every token is of the first sentence, so that type's vector is added to the positions once.
    first_sentence = take("embeddings.token_type_embeddings.weight")[0]
    encoder.position_encodings.encodings = take("embeddings.position_embeddings.weight") + first_sentence
    fill_norm(encoder.layernorm_embedding, "embeddings")
    for number, layer in enumerate(encoder.layer):
        at = f"encoder.layer.{number}"
        projections = (f"{at}.attention.self.{part}" for part in ("query", "key", "value"))
        fill_linear(layer.self_attention.linear[0], *projections)
        fill_linear(layer.self_attention.linear[1], f"{at}.attention.output.dense")
        fill_norm(layer.self_attention.layer_norm, f"{at}.attention.output")
        fill_linear(layer.ffn.linear_0, f"{at}.intermediate.dense")
        fill_linear(layer.ffn.linear_1, f"{at}.output.dense")
        fill_norm(layer.ffn.layer_norm, f"{at}.output")

    spec = transformer_spec.TransformerEncoderModelSpec(encoder)
    # The model is given token numbers, so it needs no real vocabulary.
    spec.register_vocabulary([str(number) for number in range(len(encoder.embeddings[0].weight))])
    spec.config.unk_token = "0"
    spec.config.layer_norm_epsilon = config["layer_norm_eps"]
    return spec
