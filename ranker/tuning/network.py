"""A preset's reader or cross-encoder in PyTorch, frozen but for a low-rank adapter."""

import re
from collections.abc import Sequence
from typing import Any

import peft
import torch
import transformers

from ranker.models import cross_encoder, reader
from ranker.models.adapter import Change, Changes, read_changes
from ranker.models.backends.pytorch import OWN_FILES_ONLY, quiet
from ranker.models.hub import ModelFiles
from ranker.models.runtime import Model, Tokens
from ranker.models.spec import ModelSpec
from ranker.tuning.examples import RIGHT, Example, Label
from ranker.tuning.rounded import RoundedLinear

# A backward pass stops at the lowest adapted layer, so only the top ones are adapted.
_LAYERS = 8
_RANK = 8
# T5's matrices differ a hundredfold in size, so each change is scaled by its own matrix's standard deviation.
_SCALE = 16
# A cross-encoder's logits run from -11 to 11. Training keeps that range, on which the other fits rest.
_TEMPERATURE = 3
_LAYER = re.compile(r"(encoder|decoder)\.(?:block|layer)\.(\d+)\.")
_ADAPTED = re.compile(
    # With one decoder step, self-attention has nothing to choose between.
    r".*(encoder.*SelfAttention\.[qvo]|EncDecAttention\.[qo]|\.wi_1|\.wo|self\.(query|value)|(output|intermediate)\.dense)"
)
_NOT_APPLIED = re.compile(r"decoder.*(SelfAttention\.[qk]|EncDecAttention\.[kv])")


class Network:
    """Starts from the spec's own adapter, if it has one. `model` is the same model, and lends its tokenizer."""

    def __init__(self, spec: ModelSpec, model: Model, device: str, threads: int) -> None:
        self._reads, self._model, self._device = spec.task == "read", model, device
        files = ModelFiles(spec.name, spec.revision)
        files.find("config.json")
        kind: Any = (
            transformers.AutoModelForSeq2SeqLM if self._reads else transformers.AutoModelForSequenceClassification
        )
        # Without dropout, since one pass over the examples leaves no time to overfit.
        with quiet():
            self._network = kind.from_pretrained(
                files.weights()[0].parent, use_safetensors=True, dtype=torch.float32, **OWN_FILES_ONLY
            ).eval()
        linear = {n: m for n, m in self._network.named_modules() if isinstance(m, torch.nn.Linear) and _LAYER.search(n)}
        depth = self._network.config.num_hidden_layers
        on_top = {name for name in linear if _layer(name) >= depth - _LAYERS}
        names = [name for name in linear if name in on_top and _ADAPTED.fullmatch(name)]
        config = peft.LoraConfig(r=_RANK, target_modules=names)
        peft.inject_adapter_in_model(config, self._network)
        self._layers = {name: self._network.get_submodule(name) for name in names}
        start = read_changes(spec.adapter) if spec.adapter else {}
        for name, layer in self._layers.items():
            scale = layer.scaling["default"] = _SCALE * float(linear[name].weight.detach().std())
            if name in start:
                layer.lora_B.default.weight.data = torch.tensor(start[name].up) / scale
                layer.lora_A.default.weight.data = torch.tensor(start[name].down)
        for module in self._network.modules():
            if hasattr(module, "act"):
                # The same function in one step, where transformers takes eight.
                module.act = torch.nn.GELU("tanh")
        if device == "cpu":
            for name in [name for name in linear if not _NOT_APPLIED.fullmatch(name)]:
                rounded = RoundedLinear(linear.pop(name), threads, backwards=name in on_top or "decoder" in name)
                self._network.set_submodule(f"{name}.base_layer" if name in self._layers else name, rounded)
        self._network.to(device)
        self.parameters = {name: value for name, value in self._network.named_parameters() if value.requires_grad}

    def tokens(self, example: Example) -> Tokens:
        """Return what the model is given in use. Of a passage past its window, that is the first piece."""
        inputs = reader.inputs if self._reads else cross_encoder.inputs
        return inputs(self._model, example.question, [example.passage])[0][0]

    def loss(self, batch: Sequence[Tokens], labels: Sequence[Label]) -> torch.Tensor:
        """Return the summed negative log-probability of the right replies."""
        ids, mask = self._padded([t.ids for t in batch]), self._padded([(1,) * len(t.ids) for t in batch])
        right = torch.tensor([RIGHT[label] for label in labels], device=self._device)
        if not self._reads:
            segments = self._padded([tokens.segments for tokens in batch])
            logits = self._network(input_ids=ids, attention_mask=mask, token_type_ids=segments).logits[:, 0]
            return torch.nn.functional.softplus(torch.where(right[:, 2], logits, -logits) / _TEMPERATURE).sum()
        encoded = self._network.encoder(input_ids=ids, attention_mask=mask).last_hidden_state
        logits = self._first_step(encoded, mask) @ self._network.lm_head.weight[list(batch[0].words)].T
        loss: torch.Tensor = (logits.logsumexp(1) - logits.masked_fill(~right, -torch.inf).logsumexp(1)).sum()
        return loss

    def changes(self) -> Changes:
        """Return the adapter as it is now."""
        return {
            name: Change(
                (layer.lora_B.default.weight * layer.scaling["default"]).numpy(force=True),
                layer.lora_A.default.weight.numpy(force=True),
            )
            for name, layer in self._layers.items()
        }

    def _first_step(self, encoded: torch.Tensor, mask: torch.Tensor) -> Any:
        """Decode one token as the graph does, which spares projecting every encoded token to keys and values."""
        decoder, heads = self._network.decoder, (self._network.config.num_heads, self._network.config.d_kv)
        state = decoder.embed_tokens.weight[self._network.config.decoder_start_token_id].expand(len(encoded), -1)
        for own, cross, feed_forward in (block.layer for block in decoder.block):
            state = state + own.SelfAttention.o(own.SelfAttention.v(own.layer_norm(state)))
            attention = cross.EncDecAttention
            query = attention.q(cross.layer_norm(state)).unflatten(1, heads)
            probes = torch.einsum("bhd,hdm->bhm", query, attention.k.weight.unflatten(0, heads))
            mixes = (probes @ encoded.mT).masked_fill(mask[:, None] == 0, -torch.inf).softmax(2) @ encoded
            attended = torch.einsum("bhm,hdm->bhd", mixes, attention.v.weight.unflatten(0, heads))
            state = feed_forward(state + attention.o(attended.flatten(1)))
        return decoder.final_layer_norm(state)

    def _padded(self, rows: Sequence[Sequence[int]]) -> torch.Tensor:
        return torch.nn.utils.rnn.pad_sequence(list(map(torch.tensor, rows)), batch_first=True).to(self._device)


def _layer(name: str) -> int:
    found = _LAYER.search(name)
    return int(found[2]) if found else -1
