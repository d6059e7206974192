"""Loading models, on tiny ones of real architectures with random weights."""

import numpy as np
import pytest
import torch
from PIL import Image
from safetensors.torch import load_file, save_file
from visdial_samples import from_hub

import hps
from hps.freeform import load
from hps.freeform.extractors import make_extractor

transformers = pytest.importorskip("transformers")
PICTURE = np.random.default_rng(0).integers(0, 256, (32, 32, 3), np.uint8)
VIT = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 8}
VIT |= {"image_size": 32, "patch_size": 8}


def saved(folder, config, **processing):
    torch.manual_seed(0)
    model = transformers.AutoModel.from_config(config).eval()
    model.save_pretrained(folder)
    processor = transformers.ViTImageProcessor(size={"height": 32, "width": 32}, **processing)
    processor.save_pretrained(folder)
    return model, processor(images=PICTURE, return_tensors="pt")["pixel_values"].float()


def without(folder, unwanted):
    tensors = load_file(folder / "model.safetensors")
    kept = {f"x{k}" if unwanted in k else k: value.clone() for k, value in tensors.items()}
    save_file(kept, folder / "model.safetensors", {"format": "pt"})


@pytest.mark.parametrize("processing", [{}, {"do_normalize": False}, {"do_rescale": False}])
def test_features_are_those_of_the_models_own_processor(tmp_path, processing):
    model, pixels = saved(tmp_path, transformers.ViTConfig(**VIT), **processing)
    (regions,) = make_extractor(str(tmp_path), 16, "cpu")([PICTURE])
    expected = model(pixels).last_hidden_state[0, 1:].detach()
    np.testing.assert_allclose(regions.features, expected, atol=1e-4)


def test_a_masked_autoencoder_sees_every_patch_in_order(tmp_path):
    model, pixels = saved(tmp_path, transformers.ViTMAEConfig(**VIT))
    (regions,) = make_extractor(str(tmp_path), 16, "cpu")([PICTURE])
    model.config.mask_ratio = 0.0
    output = model(pixels)
    expected = output.last_hidden_state[0, 1:][output.ids_restore[0]].detach()
    np.testing.assert_allclose(regions.features, expected, atol=1e-4)


def test_a_backbone_whose_channels_come_last(tmp_path):
    import timm

    name, sizes = "swin_tiny_patch4_window7_224", {"embed_dim": 6, "depths": (1, 1, 1, 1)}
    sizes |= {"num_heads": (1, 1, 1, 1)}
    timm.models.save_for_hf(
        timm.create_model(name, **sizes), tmp_path, model_args=sizes, safe_serialization=True
    )
    (regions,) = make_extractor(str(tmp_path), 36, "cpu")([PICTURE])
    assert regions.features.shape == (36, 48)


@pytest.mark.parametrize(("lost", "refused"), [("pooler", False), ("layernorm", True), ("", True)])
def test_missing_weights_are_refused_if_they_matter(tmp_path, lost, refused):
    saved(tmp_path, transformers.ViTConfig(**VIT))
    without(tmp_path, lost)
    if refused:
        with pytest.raises(hps.DataError, match=r"lacks \d+ of its weights"):
            make_extractor(str(tmp_path), 16, "cpu")
    else:
        assert make_extractor(str(tmp_path), 16, "cpu").origin.size == 8


def test_a_hub_model_without_safetensors_is_refused_and_never_converted(tmp_path, monkeypatch):
    import huggingface_hub

    saved(tmp_path, transformers.ViTConfig(**VIT))
    (tmp_path / "model.safetensors").rename(tmp_path / "pytorch_model.bin")
    given = []
    monkeypatch.setattr(huggingface_hub, "snapshot_download", lambda *_, **__: str(tmp_path))
    for auto in (transformers.AutoConfig, transformers.AutoProcessor):
        monkeypatch.setattr(auto, "from_pretrained", lambda name, **_: given.append(name))
    for loader in (make_extractor, load):
        with pytest.raises(hps.DataError, match=r"someone/model.*no model\.safetensors"):
            loader("someone/model")
    assert not given


@pytest.fixture
def hybrid(tmp_path):
    """SmolVLM's processor, before a language model that has linear attention."""
    real = from_hub("HuggingFaceTB/SmolVLM-256M-Instruct")
    config = transformers.AutoConfig.from_pretrained(real)
    config.vision_config.update({k: v for k, v in VIT.items() if "_size" not in k[:10]})
    config.vision_config.update({"hidden_size": 8})
    config.text_config = transformers.Lfm2Config(
        vocab_size=config.text_config.vocab_size,
        hidden_size=16,
        intermediate_size=16,
        num_hidden_layers=2,
        num_attention_heads=2,
        num_key_value_heads=2,
        layer_types=["conv", "full_attention"],
        initializer_range=0.5,
    )
    torch.manual_seed(0)
    transformers.AutoModelForImageTextToText.from_config(config).save_pretrained(tmp_path)
    transformers.AutoProcessor.from_pretrained(real).save_pretrained(tmp_path)
    return tmp_path


def test_candidates_on_a_model_with_linear_attention(hybrid):
    backend, candidates = load(hybrid, "cpu"), ["a red wall", "blue"]
    backend.model.float()
    answer, share = backend.answer(PICTURE, [], "What is it?", candidates=candidates)

    messages = backend._messages(None, [], "What is it?")
    prompt = backend.processor.apply_chat_template(messages, add_generation_prompt=True)
    start, totals = backend._inputs(PICTURE, prompt)["input_ids"], []
    pixels = backend.processor(text=prompt, images=[Image.fromarray(PICTURE)], return_tensors="pt")
    for ending in backend._endings(messages, prompt, candidates):  # each in one pass, uncached
        rest = torch.tensor([backend.processor.tokenizer.encode(ending, add_special_tokens=False)])
        whole = backend.model(torch.cat([start, rest], 1), pixel_values=pixels["pixel_values"])
        logs = whole.logits[0, start.shape[1] - 1 : -1].log_softmax(1)
        totals.append(logs.gather(1, rest.T).sum().item())
    shares = torch.tensor(totals).view(2, 2).amax(1).softmax(0)
    assert (answer, share) == (
        candidates[shares.argmax()],
        pytest.approx(shares.max().item(), abs=1e-3),
    )


def test_a_chat_model_with_missing_weights_is_refused(hybrid):
    without(hybrid, "connector")
    with pytest.raises(hps.DataError, match="lacks 1 of its weights"):
        load(hybrid, "cpu")
