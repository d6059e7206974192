from dataclasses import replace
from itertools import product

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from mgscrn_equations import Equations

import hps
from hps.freeform.mgscrn import decoders
from hps.freeform.mgscrn.config import VARIANTS, Config
from hps.freeform.mgscrn.model import Example, Mgscrn
from hps.freeform.mgscrn.packing import Trie
from hps.freeform.mgscrn.vocabulary import UNKNOWN, Vocabulary, round_words, split

WORDS, FEATURES = 9, 5
SMALL = Config(
    width=8, heads=2, layers=2, embedding=6, decoder="both", question_length=5, round_length=7
)
FORMS = [
    *(replace(SMALL, variant=variant) for variant in VARIANTS),
    replace(SMALL, history="joint", normalise="starter"),
    replace(SMALL, kernel=2, glimpses=3, heads=1, normalise="none"),
]


def build(config, words=WORDS):
    torch.manual_seed(0)
    model = Mgscrn(config, words, FEATURES).double().eval()
    with torch.no_grad():  # so that no attention is nearly even, and no norm is the identity
        for weight in model.parameters():
            weight.add_(0.3 * torch.randn_like(weight))
    return model


MODELS = [build(config) for config in FORMS]


def text(rng, longest=9):
    return tuple(rng.integers(3, WORDS, rng.integers(1, longest + 1)).tolist())


def dialog(rng, rounds=None, longest=9):
    rounds = rounds or int(rng.integers(1, 5))
    return Example(
        rng.normal(size=(rng.integers(2, 6), FEATURES)).astype(np.float32),
        [text(rng, longest) for _ in range(rounds)],
        [text(rng, longest) for _ in range(rounds)],
        list(range(1, rounds + 1)),
    )


@torch.no_grad()
def scores(model, examples, answers):
    """(questions, decoders, answers)"""
    contexts = model(examples).contexts
    options = np.tile(np.arange(len(answers)), (len(contexts), 1))
    chosen = model.discriminative(contexts, model.encode_answers(answers), options)
    return torch.stack([chosen, model.generative(model.embed, contexts, answers, options)], 1)


def same(a, b):
    torch.testing.assert_close(a, b, rtol=1e-9, atol=1e-10)


@pytest.mark.parametrize("model", MODELS, ids=[*VARIANTS, "joint", "other sizes"])
def test_outputs_and_gradients_are_those_of_the_equations(model):
    rng, paper = np.random.default_rng(1), Equations(model)
    examples = [dialog(rng, 3), dialog(rng, 1), dialog(rng, 4)._replace(questions=[(4,)], seen=[3])]
    answers = [text(rng, 3) for _ in range(7)]
    options = np.array([rng.permutation(7)[:4] for _ in range(5)])
    targets = rng.dirichlet(np.ones(4), 5).astype(np.float32)

    asked = [(e, q, t) for e in examples for q, t in zip(e.questions, e.seen, strict=True)]
    loss, expected = 0, []
    for (example, question, t), row, y in zip(asked, options, targets, strict=True):
        contexts, _ = paper.contexts(example.features, example.rounds[:t], question)
        P = paper.P_dis(contexts, [answers[n] for n in row])
        loss = loss - (torch.tensor(y) * P.log()).sum()  # Eq. 22, with its missing log and sign
        loss = loss - paper.log_likelihood(contexts, answers[row[0]])
        written = torch.stack([paper.log_likelihood(contexts, answer) for answer in answers])
        expected.append(torch.stack([paper.P_dis(contexts, answers).log(), written]))
    same(scores(model, examples, answers), torch.stack(expected))

    ours = model.loss(examples, answers, options, targets, options[:, 0])
    same(ours, loss)
    gradients = [torch.autograd.grad(each, list(model.parameters())) for each in (ours, loss)]
    same(*gradients)
    assert all(gradient.any() for gradient in gradients[0])


def test_the_attention_shown_is_that_of_the_equations():
    model, example = MODELS[0], dialog(np.random.default_rng(2), 4)
    _, (rounds, tokens), objects = model([example._replace(questions=[(4, 5, 6)], seen=[4])])
    _, expected = Equations(model).contexts(example.features, example.rounds, (4, 5, 6))
    same((rounds[0], tokens, objects[0]), expected)


@settings(max_examples=25)
@given(st.integers(0, 10**6), st.sampled_from(MODELS))
def test_what_must_not_matter_changes_no_score(seed, model):
    rng = np.random.default_rng(seed)
    example, answers = dialog(rng, 4, longest=3), [text(rng, 3) for _ in range(6)]
    alone = scores(model, [example], answers)

    larger = dialog(rng, 6)._replace(features=rng.normal(size=(9, FEATURES)).astype(np.float32))
    same(scores(model, [larger, example, dialog(rng)], answers)[6:10], alone)  # mates and padding

    order = rng.permutation(6)
    same(scores(model, [example], [answers[n] for n in order]), alone[..., order])
    boxes = example._replace(features=rng.permutation(example.features))
    same(scores(model, [boxes], answers), alone)

    # rounds[2] holds the second question's own answer.
    future = example._replace(
        rounds=[*example.rounds[:2], (3,) * 6, text(rng)],
        questions=[*example.questions[:2], text(rng), text(rng)],
    )
    changed = scores(model, [future], answers)
    same(changed[:2], alone[:2])
    assert not torch.allclose(changed[2:], alone[2:])


def test_answers_taken_in_several_goes_score_the_same(monkeypatch):
    rng = np.random.default_rng(3)
    examples, answers = [dialog(rng, 3)], [text(rng) for _ in range(11)]
    whole = scores(MODELS[0], examples, answers)
    monkeypatch.setattr(decoders, "AT_ONCE", 4)
    same(scores(MODELS[0], examples, answers), whole)


def test_every_tensor_is_made_on_the_models_device():
    """With "meta" as the default device, a tensor made without naming its device is useless."""
    rng = np.random.default_rng(5)
    asked = MODELS[0], [dialog(rng, 3), dialog(rng, 2)], [text(rng) for _ in range(4)]
    with torch.device("meta"):
        elsewhere = scores(*asked)
    same(elsewhere, scores(*asked))


def test_an_attention_that_underflows_gives_finite_gradients():
    model, rng = build(SMALL).float(), np.random.default_rng(4)
    with torch.no_grad():
        model.qaar.by_token[0].query.weight.mul_(1e4)
    model([dialog(rng, 4)]).contexts.sum().backward()
    assert all(p.grad.isfinite().all() for p in model.parameters() if p.grad is not None)


@torch.no_grad()
def test_a_wide_beam_finds_the_likeliest_answer():
    model = build(replace(SMALL, answer_length=3), words=7)
    every = [answer for n in (1, 2, 3) for answer in product((4, 5, 6), repeat=n)]
    for context in torch.randn(5, 1, 1, 8).double():
        likelihoods = model.generative(model.embed, context, every, np.arange(len(every))[None])[0]
        answer, chance = model.generative.generate(model.embed, context[0], beams=27)
        assert answer == every[likelihoods.argmax()]
        assert chance == pytest.approx(float(likelihoods.max().exp()))


@given(st.lists(st.lists(st.integers(1, 3), min_size=1, max_size=4).map(tuple), min_size=1))
def test_a_trie_has_one_node_for_each_prefix(texts):
    trie = Trie(texts)
    prefixes = [text[: n + 1] for text in texts for n in range(len(text))]
    pairs = set(zip(prefixes, trie.nodes.tolist(), strict=True))
    assert len(pairs) == len(set(prefixes)) == len(trie.words)
    assert trie.words[trie.last].tolist() == [text[-1] for text in texts]


def test_the_defaults_are_the_papers():
    config = Config()
    assert (config.width, config.heads, config.layers, config.embedding) == (512, 8, 6, 300)
    assert (config.question_length, config.round_length, config.variant) == (20, 40, "full")


@pytest.mark.parametrize(
    "wrong", [{"width": 10, "heads": 3}, {"variant": "big"}, {"layers": 0}, {"width": 8.0}]
)
def test_a_wrong_setting_is_named(wrong):
    with pytest.raises(hps.HpsError, match=next(iter(wrong))):
        Config(**wrong)


def test_typed_text_is_read_as_the_data_set_spells_it():
    assert split("  I CAN\u2019T tell, it's 3.5 T-shirts?! ") == [
        *("i", "ca", "n't", "tell", ",", "it", "'s", "3.5", "t-shirts")
    ]
    assert split("cannot") == ["can", "not"]
    assert round_words("Is it red?", "Yes.") == round_words("is it red", "yes")
    vocabulary = Vocabulary.of(["no, i can't"] * 5 + ["zebra"] * 4)
    assert vocabulary.decode(vocabulary.encode(split("No, I can't."))) == "no, i can't"
    assert vocabulary.encode(["zebra"]) == vocabulary.encode([]) == (UNKNOWN,)
