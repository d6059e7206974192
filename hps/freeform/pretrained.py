"""A pretrained vision-language chat model as a free-form backend."""

from __future__ import annotations

import copy
import inspect
import math
import os
import re
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import torch
from PIL import Image
from torch.nn.utils.rnn import pad_sequence

from hps.freeform.hub import lacking, loading
from hps.freeform.recent import PICTURES, ROUNDS, Recent, picture_key
from hps.util.devices import choose_device, has_bfloat16

if TYPE_CHECKING:
    from hps.scene.scene import Picture

LONGEST_SIDE = 1024
MOST_TOKENS = 96
AT_ONCE = 16
"""How many candidates are scored in one pass."""
BRIEFLY = "Give a very brief answer."
AT_LENGTH = re.compile(r"\b(?:describe|explain|tell me about|why)\b", re.IGNORECASE)


class PretrainedBackend:
    """Any model that transformers loads as image-text-to-text, and that has a chat template."""

    def __init__(self, model: str, device: str = "auto") -> None:
        self.name, self.device = Path(model).resolve().name, choose_device(device)
        self._arguments = os.path.abspath(model) if os.path.exists(model) else model, device
        dtype = torch.bfloat16 if has_bfloat16(self.device) else torch.float32
        with loading(model, "a vision-language chat model", "photos") as files:
            self.processor = files.load("AutoProcessor")
            if not getattr(self.processor, "chat_template", None):
                raise ValueError("it has no chat template")
            self.model, missing = files.model("AutoModelForImageTextToText", dtype=dtype)
            if missing:
                raise lacking(missing)
            self.model.to(self.device)
        if hasattr(self.processor.image_processor, "do_image_splitting"):
            # Tiles make a picture up to 17 times the work, which only a GPU has time for.
            self.processor.image_processor.do_image_splitting = self.device.type == "cuda"
        marks = sorted(self.processor.tokenizer.get_added_vocab(), key=len, reverse=True)
        self._marks = re.compile("|".join(re.escape(m) for m in marks if m.strip()) or "$^")
        self._pictures, self._lock = Recent[Any](PICTURES), threading.Lock()

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), self._arguments

    def answer(
        self,
        picture: Picture,
        history: Sequence[tuple[str, str]],
        utterance: str,
        *,
        caption: str | None = None,
        candidates: Sequence[str] | None = None,
    ) -> tuple[str, float]:
        """The probability is that of the reply's very words, or its share among the candidates."""
        with self._lock, torch.inference_mode():
            messages = self._messages(caption, history[-ROUNDS:], utterance)
            prompt = self.processor.apply_chat_template(messages, add_generation_prompt=True)
            inputs = self._inputs(picture, prompt)
            if candidates is None:
                return self._generate(inputs)
            shares = self._likelihoods(inputs, self._endings(messages, prompt, candidates))
        share, best = max(zip(shares.softmax(0).tolist(), sorted(set(candidates)), strict=True))
        return best, share

    def _plain(self, text: str) -> str:
        """Without the model's control tokens, such as "<image>"."""
        return self._marks.sub(" ", text).strip()

    def _messages(
        self, caption: str | None, history: Sequence[tuple[str, str]], utterance: str
    ) -> list[dict[str, Any]]:
        turns, said = [], [f"Caption: {caption}"] if caption else []
        for question, answer in history:
            said.append(question)
            if answer:
                turns += [("user", "\n".join(said)), ("assistant", answer)]
                said = []
        said += [utterance] if AT_LENGTH.search(utterance) else [utterance, BRIEFLY]
        turns.append(("user", "\n".join(said)))
        messages: list[dict[str, Any]] = [self._message(*turn) for turn in turns]
        messages[0]["content"].insert(0, {"type": "image"})
        return messages

    def _message(self, role: str, text: str) -> dict[str, Any]:
        return {"role": role, "content": [{"type": "text", "text": self._plain(text)}]}

    def _inputs(self, picture: Picture, prompt: str) -> dict[str, Any]:
        """With the picture encoded once for all its turns, where the model allows."""
        image = Image.fromarray(picture)
        image.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
        start = self.processor.tokenizer.bos_token
        made = self.processor(
            text=prompt,
            images=[image],
            add_special_tokens=not (start and prompt.startswith(start)),
            return_tensors="pt",
        )
        inputs = dict(made.to(self.device, dtype=self.model.dtype))
        if "mm_encoder_outputs" in inspect.signature(self.model.forward).parameters:
            encode = self.model.base_model.get_image_features
            wanted = {k: v for k, v in inputs.items() if k in inspect.signature(encode).parameters}
            seen = self._pictures.get(
                picture_key(picture), lambda: encode(**wanted, return_dict=True)
            )
            inputs = {key: value for key, value in inputs.items() if not key.startswith("pixel_")}
            inputs["mm_encoder_outputs"] = {"image": copy.copy(seen)}
        return inputs

    def _generate(self, inputs: dict[str, Any]) -> tuple[str, float]:
        made = self.model.generate(
            **inputs,
            max_new_tokens=MOST_TOKENS,
            do_sample=False,
            output_logits=True,
            return_dict_in_generate=True,
        )
        tokens = made.sequences[0, -len(made.logits) :]
        chances = torch.cat(made.logits).float().log_softmax(1).gather(1, tokens[:, None])
        text = self.processor.decode(tokens, skip_special_tokens=True).strip()
        if len(tokens) == MOST_TOKENS:
            text = re.sub(r"(?<=[.!?])\s[^.!?]*$", "", text)  # a sentence that was cut off
        return text, math.exp(chances.sum())

    def _endings(self, messages: list[Any], prompt: str, candidates: Sequence[str]) -> list[str]:
        """How the prompt goes on for each distinct candidate, in sorted order, spelled two ways."""
        forms = [
            form
            for text in map(str.strip, sorted(set(candidates)))
            for form in (text, text[:1].upper() + text[1:].rstrip(".") + ".")
        ]
        template = self.processor.apply_chat_template
        return [
            template([*messages, self._message("assistant", form)])[len(prompt) :].rstrip()
            for form in forms
        ]

    def _likelihoods(self, inputs: dict[str, Any], endings: list[str]) -> torch.Tensor:
        """For each candidate, the log-probability of its likelier spelling."""
        read = self.model(**inputs, use_cache=True, logits_to_keep=1)
        encoded = self.processor.tokenizer(endings, add_special_tokens=False)["input_ids"]
        texts = [torch.tensor(each[:MOST_TOKENS], device=self.device) for each in encoded]
        totals = []
        for start in range(0, len(texts), AT_ONCE):
            batch, cache = texts[start : start + AT_ONCE], copy.deepcopy(read.cache)
            # As beam search does, since the state of linear attention has no other way to repeat.
            cache.reorder_cache(torch.zeros(len(batch), dtype=torch.long, device=self.device))
            later = self.model(input_ids=pad_sequence(batch, True), cache=cache).logits
            for tokens, logits in zip(batch, later, strict=True):
                before = torch.cat([read.logits[0], logits[: len(tokens) - 1]]).float()
                totals.append(before.log_softmax(1).gather(1, tokens[:, None]).sum())
        return torch.stack(totals).view(-1, 2).amax(1)
