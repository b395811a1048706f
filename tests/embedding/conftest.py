import json

import numpy as np
import pytest
from safetensors.numpy import save_file
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers

# Each subject's words in English and in French. A word and its translation get the same vector.
SUBJECTS = [
    ("hockey goal puck skate", "hockey but rondelle patin"),
    ("bread flour oven crust", "pain farine four croûte"),
    ("forest tree moss leaf", "forêt arbre mousse feuille"),
    ("doctor nurse fever ward", "médecin infirmière fièvre salle"),
]
WIDTH, HEADS = 32, 2


def write_bert(folder, seed=0):
    """A one-layer BERT with random weights, and the weights."""
    random = np.random.default_rng(seed)
    vocabulary, concepts = {"[UNK]": 0}, [0]
    for number, pair in enumerate(
        zip(*(" ".join(side).split() for side in zip(*SUBJECTS, strict=True)), strict=True)
    ):
        for word in dict.fromkeys(pair):
            vocabulary[word] = len(concepts)
            concepts.append(number + 1)
    tokenizer = Tokenizer(models.WordLevel(vocabulary, "[UNK]"))
    tokenizer.normalizer, tokenizer.pre_tokenizer = normalizers.Lowercase(), pre_tokenizers.Whitespace()
    weights = {
        "embeddings.word_embeddings.weight": random.normal(size=(len(concepts), WIDTH))[concepts],
        "embeddings.position_embeddings.weight": random.normal(0, 0.2, (128, WIDTH)),
        "embeddings.token_type_embeddings.weight": random.normal(0, 0.2, (2, WIDTH)),
    }
    linear = ["attention.self.query", "attention.self.key", "attention.self.value", "attention.output.dense"]
    for name in [*linear, "intermediate.dense", "output.dense"]:
        weights[f"encoder.layer.0.{name}.weight"] = random.normal(0, 0.15, (WIDTH, WIDTH))
        weights[f"encoder.layer.0.{name}.bias"] = random.normal(0, 0.1, WIDTH)
    for name in ("embeddings", "encoder.layer.0.attention.output", "encoder.layer.0.output"):
        weights[f"{name}.LayerNorm.weight"] = random.normal(1, 0.1, WIDTH)
        weights[f"{name}.LayerNorm.bias"] = random.normal(0, 0.1, WIDTH)
    config = {"model_type": "bert", "hidden_act": "gelu", "hidden_size": WIDTH, "layer_norm_eps": 1e-12}
    folder.mkdir(exist_ok=True)
    (folder / "config.json").write_text(
        json.dumps(config | {"num_hidden_layers": 1, "num_attention_heads": HEADS})
    )
    tokenizer.save(str(folder / "tokenizer.json"))
    save_file(
        {name: value.astype(np.float32) for name, value in weights.items()}, folder / "model.safetensors"
    )
    return vocabulary, weights


@pytest.fixture(scope="session")
def bert(tmp_path_factory):
    """The folder of a tiny bilingual encoder, which is converted into a cache of its own."""
    folder, cache = tmp_path_factory.mktemp("bert"), tmp_path_factory.mktemp("encoders")
    write_bert(folder)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("tagsense.base.model_cache.cache_folder", lambda: cache)
        yield folder
