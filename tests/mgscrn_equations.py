"""The paper's equations, one question and one head at a time, on a model's weights."""

import math

import torch

START, END = 1, 2


def norm(p):
    return p / p.sum(-1, keepdim=True)


def softmax(x):
    return norm((x - x.max(-1, keepdim=True).values).exp())


class Equations:
    def __init__(self, model):
        self.w, self.config = dict(model.named_parameters()), model.config
        self.d, self.heads, self.L = model.config.width, model.config.heads, model.config.layers

    def linear(self, name, x):
        return x @ self.w[f"{name}.weight"].T + self.w.get(f"{name}.bias", 0)

    def layer_norm(self, name, x):
        x = x - x.mean(-1, keepdim=True)
        x = x / (x.pow(2).mean(-1, keepdim=True) + 1e-5).sqrt()
        return x * self.w[f"{name}.weight"] + self.w[f"{name}.bias"]

    def lstm(self, name, tokens, h=None):
        c = torch.zeros(self.d, dtype=torch.float64)
        h, states = c if h is None else h, []
        for token in tokens:
            x = self.w["embed.weight"][token]
            i, f, g, o = (self.linear(f"{name}.input", x) + self.linear(f"{name}.hidden", h)).chunk(
                4
            )
            c = f.sigmoid() * c + i.sigmoid() * g.tanh()
            h = o.sigmoid() * c.tanh()
            states.append(h)
        return torch.stack(states)

    def matrices(self, name, k):
        """W_k^Q, W_k^K and W_k^V."""
        whole = (self.w[f"{name}.query.weight"], *self.w[f"{name}.memory.weight"].chunk(2))
        return [matrix.chunk(self.heads)[k].T for matrix in whole]

    def attention(self, name, k, Q, K):
        W_Q, W_K, _ = self.matrices(name, k)
        return softmax(Q @ W_Q @ (K @ W_K).T / math.sqrt(self.d / self.heads))  # Eq. 3, 8, 9

    def AM(self, name, Q, V, P=None):
        P = P or [self.attention(name, k, Q, V) for k in range(self.heads)]
        heads = [P[k] @ V @ self.matrices(name, k)[2] for k in range(self.heads)]  # Eq. 3
        multi_head = self.linear(f"{name}.merge", torch.cat(heads, 1))  # Eq. 2
        x = self.layer_norm(f"{name}.norm1", Q + multi_head / self.L)
        ffn = self.linear(f"{name}.contract", self.linear(f"{name}.expand", x).relu())  # Eq. 1
        return self.layer_norm(f"{name}.norm2", x + ffn / self.L)

    def stack(self, name, x, source=None):
        for layer in range(self.L):
            x = self.AM(f"{name}.{layer}", x, x if source is None else source)
        return x

    def tokens(self, name, text):
        return self.stack(f"{name}.stack", self.lstm(f"{name}.lstm", text))  # Eq. 4

    def CNN(self, name, x):
        size, before = self.config.kernel, (self.config.kernel - 1) // 2
        rows = [0 * x[0]] * before + list(x) + [0 * x[0]] * size
        windows = torch.stack([torch.cat(rows[i : i + size]) for i in range(len(x))])
        return self.linear(f"{name}.cnn.filters", windows).relu().max(0).values  # Eq. 5

    def corrected(self, layer, Q_s, H_s, Q_token, H_token, lengths):
        P_s, P_token = [], []
        for k in range(self.heads):
            (P_his_s,) = self.attention(f"qaar.by_sentence.{layer}", k, Q_s, H_s)  # Eq. 8
            P_his_token = self.attention(f"qaar.by_token.{layer}", k, Q_token, H_token)  # Eq. 9
            blocks = P_his_token.split(lengths, 1)
            P_Q_token = torch.stack([block.sum(1) for block in blocks], 1)  # Eq. 10
            P_Q = norm(P_Q_token.sum(0))  # Eq. 11
            P_s.append(norm(P_his_s * P_Q)[None])  # Eq. 12
            scaled = [P_his_s[r] * block for r, block in enumerate(blocks)]
            P_token.append(norm(torch.cat(scaled, 1)))  # Eq. 13
        return P_s, P_token

    def contexts(self, features, history, question):
        """C_t of each stream, and the attention over rounds, tokens and objects."""
        config, variant = self.config, self.config.variant
        history = [text[: config.round_length] for text in history]
        lengths = [len(text) for text in history]
        Q_token = self.tokens("question", question[: config.question_length])
        if config.history == "joint":
            H_token = self.tokens("history", [token for text in history for token in text])
        else:
            H_token = torch.cat([self.tokens("history", text) for text in history])
        by_sentence, by_token = "token" not in variant.split("-"), variant != "sentence"
        if by_sentence:
            Q_s = self.CNN("question", Q_token)[None]
            H_s = torch.stack([self.CNN("history", x) for x in H_token.split(lengths)])
        P_s = P_token = None
        for layer in range(self.L):
            if variant == "full":
                P_s, P_token = self.corrected(layer, Q_s, H_s, Q_token, H_token, lengths)
            if by_sentence:
                Q_s = self.AM(f"qaar.by_sentence.{layer}", Q_s, H_s, P_s)  # Eq. 6
            if by_token:
                Q_token = self.AM(f"qaar.by_token.{layer}", Q_token, H_token, P_token)  # Eq. 7

        V = torch.tensor(features).double()
        if config.normalise == "region":
            V = V / V.pow(2).mean(1, keepdim=True).sqrt()
        elif config.normalise == "starter":
            V = V / V.pow(2).sum(0).sqrt()
        V_self = self.stack("vaaa.among_objects", self.linear("vaaa.project", V))  # Eq. 14
        if by_token:
            V_Q = self.stack("vaaa.to_question", V_self, Q_token)  # Eq. 15
            compared = V_Q if variant == "token-no-oda" else V_Q * (V_Q - V_self)
            P_V_token = softmax(self.linear("vaaa.glimpses", compared).T).mean(0)  # Eq. 16

        def P_V_s(V):
            logits = self.linear("vaaa.query", Q_s) @ self.linear("vaaa.key", V).T
            return softmax(logits / math.sqrt(self.d))[0]  # Eq. 17

        def C(stream, P, V, q):
            v = sum(P[i] * V[i] for i in range(len(V)))  # Eq. 19
            return self.linear(f"vaaa.fuse.{stream}", torch.cat([v, q])).tanh()  # Eq. 20

        if variant == "full":
            P_V = norm(P_V_token + P_V_s(V_Q))  # Eq. 18
            looks = torch.stack(P_s).mean(0)[0], torch.stack(P_token).mean(0), P_V
            return [C(0, P_V, V_Q, Q_s[0])], looks
        streams = [C(0, P_V_token, V_Q, Q_token.mean(0))] if by_token else []
        if by_sentence:
            streams.append(C(len(streams), P_V_s(V_self), V_self, Q_s[0]))
        return streams, None

    def P_dis(self, contexts, options):
        A = torch.stack([self.lstm("discriminative.lstm", text)[-1] for text in options])
        return norm(sum(softmax(C @ A.T) for C in contexts))  # Eq. 21

    def log_likelihood(self, contexts, answer):
        states = self.lstm("generative.lstm", (START, *answer), sum(contexts) / len(contexts))
        chances = softmax(self.linear("generative.predict", states))
        return sum(chances[i, word].log() for i, word in enumerate((*answer, END)))
