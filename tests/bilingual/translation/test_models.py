"""The real engine: t5-small from the hub, and a tiny Marian model that is made here."""

import io
import json
import shutil

import ctranslate2
import pytest
import sentencepiece

from tagsense.base.errors import TagsenseError
from tagsense.bilingual.translation import adapting, models
from tagsense.bilingual.translation.ctranslate import CTranslate2Engine
from tagsense.bilingual.translation.translator import Translator
from tagsense.evaluation.translation import kept_share
from tagsense.text.tokens import find_hashtags

pytestmark = pytest.mark.slow

T5 = "google-t5/t5-small"
LESSONS = {
    "Water": "Eau",
    "Water.": "Eau.",
    "Drink more water!": "Buvez plus d'eau !",
    "Thanks X1!": "Merci X1 !",
}


@pytest.fixture(scope="module")
def t5():
    return CTranslate2Engine("en", "fr", T5, workers=1)


@pytest.fixture(scope="module")
def marian(tmp_path_factory):
    """A folder as Opus-MT's are laid out, with a model that has learned `LESSONS` by heart."""
    import torch
    from transformers import MarianConfig, MarianMTModel, MarianTokenizer

    folder, pieces = tmp_path_factory.mktemp("marian"), ["</s>", "<unk>", ">>fra<<"]
    for name, sentences in (("source.spm", LESSONS.keys()), ("target.spm", LESSONS.values())):
        written = io.BytesIO()
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(sentences), model_writer=written, model_type="char", minloglevel=2
        )
        (folder / name).write_bytes(written.getvalue())
        side = sentencepiece.SentencePieceProcessor(model_proto=written.getvalue())
        pieces += [side.id_to_piece(number) for number in range(3, len(side))]
    vocabulary = {piece: number for number, piece in enumerate([*dict.fromkeys(pieces), "<pad>"])}
    (folder / "vocab.json").write_text(json.dumps(vocabulary), encoding="utf-8")
    tokenizer = MarianTokenizer(*(str(folder / name) for name in ("source.spm", "target.spm", "vocab.json")))
    pad = vocabulary["<pad>"]
    torch.manual_seed(0)
    sizes = {"layers": 1, "attention_heads": 2, "ffn_dim": 64}
    config = MarianConfig(
        vocab_size=len(vocabulary),
        d_model=32,
        dropout=0.0,
        scale_embedding=True,
        activation_function="swish",
        pad_token_id=pad,
        decoder_start_token_id=pad,
        eos_token_id=0,
        **{f"{side}_{name}": size for side in ("encoder", "decoder") for name, size in sizes.items()},
    )
    model = MarianMTModel(config)
    sources = [f">>fra<< {sentence}" for sentence in LESSONS]
    batch = tokenizer(sources, text_target=list(LESSONS.values()), padding=True, return_tensors="pt")
    batch["labels"][batch["labels"] == pad] = -100
    optimizer = torch.optim.Adam(model.parameters(), lr=0.01)
    for _ in range(120):
        optimizer.zero_grad()
        model(**batch).loss.backward()
        optimizer.step()
        model.get_input_embeddings().weight.data[pad] = 0  # Marian starts each sentence from zeros
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


@pytest.fixture
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setattr("tagsense.base.model_cache.cache_folder", lambda: tmp_path / "cache")


def test_t5_promotes_and_keeps(t5):
    result = Translator("en", "fr", model=t5).translate("Drink more #water today #WWD2027")
    assert result.translation.endswith(" plus d'#eau aujourd'hui #WWD2027")
    assert [(tag.target, tag.origin) for tag in result.tags] == [("#eau", "generated"), ("#WWD2027", "kept")]


def test_t5_loses_nothing(t5):
    texts = [
        "Pay €12 at https://example.org/shop or mail help@example.org",
        "Good night 👩🏽‍🚀 @green_apple",
        "We ❤️ our #volunteers, says @ana.\n\nJoin them: example.org/join 🎉 #G7",
        "The library is open today, and everyone is welcome. " * 30 + "Thank you @ana!",
    ]
    found = [str(each) for each in Translator("en", "fr", model=t5).translate_many(texts)]
    assert kept_share(texts, found) == 100
    assert "12 €" in found[0]
    assert found[1] == "Bonne nuit 👩🏽‍🚀 @green_apple"
    assert (len(find_hashtags(found[2])), found[2].count("\n")) == (2, 2)
    assert found[3].count("bibliothèque") == 30


def test_t5_reads_what_it_has_no_letter_for(t5):
    assert (t5.reads("ï"), t5.reads("花")) == (True, False)
    assert t5.subwords.encode("naïve") == t5.subwords.encode("naive")


def test_a_ready_t5_folder_with_only_sentencepiece(t5, tmp_path):
    ready = shutil.copytree(t5.folder, tmp_path / "ready", ignore=shutil.ignore_patterns("tokenizer.json"))
    assert CTranslate2Engine("en", "de", ready).translate(["Thank you."])[0].text == "Vielen Dank."


def test_marian_is_converted_once(marian, own_cache, monkeypatch):
    text, expected = "Drink more #water!\nThanks @ana!", "Buvez plus d'#eau !\nMerci @ana !"
    assert Translator("en", "fr", model=marian).translate(text).translation == expected
    monkeypatch.setattr(models, "convert", lambda *_, **__: pytest.fail("converted again"))
    assert Translator("en", "fr", model=str(marian)).translate(text).translation == expected


def test_a_damaged_cache_is_converted_again(marian, own_cache):
    (models.ready_folder(marian) / "model.bin").write_bytes(b"cut")
    assert CTranslate2Engine("en", "fr", marian).translate(["Water"])[0].text == "Eau"


def test_the_default_is_opus_mt(marian, own_cache, monkeypatch):
    monkeypatch.setattr(models, "_download", {"Helsinki-NLP/opus-mt-en-fr": marian}.get)
    assert Translator("en-CA", "FR").translate("#Water").translation == "#Eau"


def test_a_ready_folder_must_be_whole(marian, own_cache, tmp_path):
    ready = shutil.copytree(models.ready_folder(marian), tmp_path / "ready")
    (ready / "model.bin").write_bytes((ready / "model.bin").read_bytes()[:999])
    with pytest.raises(TagsenseError, match=r"could not be loaded.*model="):
        CTranslate2Engine("en", "fr", ready)
    (ready / "target.spm").unlink()
    with pytest.raises(TagsenseError, match=r"model folder .* has no tokeniser"):
        CTranslate2Engine("en", "fr", ready)


@pytest.mark.parametrize(
    ("config", "message"),
    [
        (None, "no model.bin"),
        ('{"model_type": "bert"}', "is a bert model"),
        ('{"model_type": "t5"}', "not be converted"),
    ],
)
def test_a_folder_that_is_no_translation_model(tmp_path, own_cache, config, message):
    if config:
        (tmp_path / "config.json").write_text(config, encoding="utf-8")
    with pytest.raises(TagsenseError, match=f"{message}.*model="):
        models.ready_folder(tmp_path)


def test_a_model_that_cannot_be_had_gets_one_line(cli, own_cache, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    result = cli("translate", "Hello", "--from", "en", "--to", "xh")
    assert (result.status, result.out, result.err.count("\n")) == (1, "", 1)
    assert "Helsinki-NLP/opus-mt-en-xh" in result.err
    assert "--model" in result.err


@pytest.mark.skipif(ctranslate2.get_cuda_device_count() > 0, reason="there is a GPU")
def test_a_gpu_that_cannot_be_used(t5, monkeypatch, caplog):
    with pytest.raises(TagsenseError, match="device=cpu"):
        CTranslate2Engine("en", "fr", T5, device="cuda")
    monkeypatch.setattr(ctranslate2, "get_cuda_device_count", lambda: 1)
    assert CTranslate2Engine("en", "fr", T5).device == "cpu"
    assert "runs on the CPU" in caplog.text


@pytest.mark.parametrize(("source", "target"), [("fr", "en"), ("en", "es")])
def test_a_pair_that_t5_never_learned_is_refused(cli, source, target):
    result = cli("translate", "Bonjour", "--from", source, "--to", target, "--model", "google-t5/t5-small")
    assert (result.status, result.out) == (1, "")
    assert f"not {source} to {target}" in result.err


def test_adapt_teaches_the_teams_wording_and_writes_a_model(marian, own_cache, tmp_path, monkeypatch):
    monkeypatch.setattr(adapting, "MARIAN_LEARNING_RATE", 0.003)
    pairs = [(f"Drink more water! @a{n} #Lake", f"Merci Eau ! @a{n} #Lac") for n in range(50)]
    result = adapting.adapt(pairs, "en", "fr", tmp_path / "ours", model=marian, epochs=25, workers=1)
    assert (result.trained, result.held_out, result.improved) == (45, 5, True)
    translator = Translator("en", "fr", model=tmp_path / "ours")
    assert str(translator.translate("Drink more water! #Lake")) == "Merci Eau ! #Lac"
    with pytest.raises(TagsenseError, match="adapted for en to fr"):
        CTranslate2Engine("fr", "en", tmp_path / "ours")


def test_adapt_says_when_it_gains_nothing_and_refuses_too_few_pairs(marian, own_cache, tmp_path, caplog):
    pairs = [(f"Drink more water! @a{n}", f"Buvez plus d'eau ! @a{n}") for n in range(50)]
    assert not adapting.adapt(pairs, "en", "fr", tmp_path / "same", model=marian, workers=1).improved
    assert "no better" in caplog.text
    with pytest.raises(TagsenseError, match="needs 50 different pairs, and there are 49"):
        adapting.adapt(pairs[1:], "en", "fr", tmp_path / "few", model=marian)
