"""MGSCRN in the usual batched, padded form, on a model's own weights: visdial_speed.py's baseline.

A dialog's history and picture are encoded once for all its rounds, and torch's fused LSTM and
attention are used. Questions and options are padded to 20 tokens, and rounds to 40.
"""

import torch
from torch.nn import functional as F


def padded(texts, length):
    return torch.tensor([[*text[:length], *[0] * (length - len(text))] for text in texts])


def lstm(model, part, tokens):
    zeros = torch.zeros(1, len(tokens), model.config.width)
    weights = [part.input.weight, part.hidden.weight, part.input.bias, 0 * part.input.bias.detach()]
    inputs = model.embed(tokens)
    return torch.lstm(inputs, (zeros, zeros), weights, True, 1, 0.0, model.training, False, True)[0]


def project(block, x, source):
    parts = block.query(x), *block.memory(source).chunk(2, -1)
    return [part.unflatten(-1, (block.heads, -1)).transpose(1, 2) for part in parts]


def finish(block, x, heads):
    x = block.norm1(
        x.add(block.dropout(block.merge(heads.transpose(1, 2).flatten(2))), alpha=block.share)
    )
    return block.norm2(
        x.add(block.dropout(block.contract(block.expand(x).relu_())), alpha=block.share)
    )


def stack(blocks, x, real=None, source=None):
    mask = None if real is None else real[:, None, None]
    for block in blocks:
        q, k, v = project(block, x, x if source is None else source)
        x = finish(block, x, F.scaled_dot_product_attention(q, k, v, mask))
    return x


def text(model, part, tokens):
    real = tokens > 0
    x = stack(part.stack, lstm(model, part.lstm, tokens), real)
    filters = part.cnn.filters
    kernel = filters.weight.unflatten(1, (model.config.kernel, -1)).mT
    windows = F.conv1d((x * real[..., None]).mT, kernel, filters.bias, padding="same")
    return x, (windows.relu() * real[:, None]).amax(2), real


def log_probabilities(model, examples, options):
    """For ten-round examples, and each question's list of options: (questions, options)."""
    config, count, rounds = model.config, len(examples), 10
    questions = padded([q for each in examples for q in each.questions], config.question_length)
    history = padded([h for each in examples for h in each.rounds], config.round_length)
    q_token, q_s, q_real = text(model, model.question, questions)
    h_token, h_s, h_real = text(model, model.history, history)
    q_token, q_s, h_token, h_s = (
        x.reshape(count, -1, config.width) for x in (q_token, q_s, h_token, h_s)
    )
    earlier = torch.ones(rounds, rounds, dtype=torch.bool).tril()
    visible = earlier[:, None, :, None] & h_real.view(count, 1, 1, 1, rounds, -1)
    visible = visible.flatten(4)
    scale = (config.width / config.heads) ** -0.5
    for by_token, by_sentence in zip(model.qaar.by_token, model.qaar.by_sentence, strict=True):
        q, k, values_s = project(by_sentence, q_s, h_s)
        p_s = (q @ k.mT * scale).masked_fill(~earlier, -torch.inf).softmax(-1)
        q, k, values = project(by_token, q_token, h_token)
        logits = (q @ k.mT * scale).unflatten(2, (rounds, -1)).masked_fill(~visible, -torch.inf)
        p_token = logits.softmax(-1).unflatten(-1, (rounds, -1))
        p_q = (p_token.sum(-1) * q_real.view(count, 1, rounds, -1, 1)).sum(3)
        p_token = (p_token * p_s[:, :, :, None, :, None]).flatten(4).flatten(2, 3)
        p_s, p_token = (p / p.sum(-1, keepdim=True) for p in (p_s * p_q, p_token))
        q_s = finish(by_sentence, q_s, p_s @ values_s)
        q_token = finish(by_token, q_token, p_token @ values)
    q_token, q_s = q_token.view(count * rounds, -1, config.width), q_s.flatten(0, 1)

    vaaa = model.vaaa
    features = torch.stack([torch.from_numpy(each.features) for each in examples])
    features = F.normalize(features, dim=2) * features.shape[2] ** 0.5
    v_self = stack(vaaa.among_objects, vaaa.project(features)).repeat_interleave(rounds, 0)
    v_q = stack(vaaa.to_question, v_self, q_real, q_token)
    p_token = vaaa.glimpses(v_q * (v_q - v_self)).softmax(1).mean(2)
    p_s = (vaaa.key(v_q) @ vaaa.query(q_s)[..., None] * config.width**-0.5)[..., 0].softmax(1)
    seen = (((p_token + p_s) / 2)[:, None] @ v_q)[:, 0]
    contexts = vaaa.fuse[0](torch.cat([seen, q_s], 1)).tanh()

    tokens = padded([option for each in options for option in each], config.answer_length)
    states = lstm(model, model.discriminative.lstm, tokens)
    answers = states[torch.arange(len(tokens)), (tokens > 0).sum(1) - 1]
    return (answers.view(len(contexts), -1, config.width) @ contexts[..., None])[
        ..., 0
    ].log_softmax(1)
