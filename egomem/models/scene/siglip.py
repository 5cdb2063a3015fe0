"""Load Google's own SigLIP weights into OpenCLIP's model of the same shape.

The two code bases name and group their parameters differently, and compute the same function
(tests/real/test_parity.py checks that).
"""

import re
from pathlib import Path

import open_clip
import torch
from safetensors.torch import load_file

Weights = dict[str, torch.Tensor]

_RENAMES = {
    "vision_model": [
        (r"embeddings\.patch_embedding", "patch_embed.proj"),
        (r"encoder\.layers", "blocks"),
        (r"layer_norm(\d)", r"norm\1"),
        (r"self_attn\.out_proj", "attn.proj"),
        (r"self_attn\.qkv", "attn.qkv"),
        (r"post_layernorm", "norm"),
        (r"^head\.probe", "attn_pool.latent"),
        (r"^head\.attention\.out_proj", "attn_pool.proj"),
        (r"^head\.layernorm", "attn_pool.norm"),
        (r"^head\.", "attn_pool."),
        (r"^", "visual.trunk."),
    ],
    "text_model": [
        (r"embeddings\.token_embedding", "token_embedding"),
        (r"embeddings\.position_embedding\.weight", "positional_embedding"),
        (r"encoder\.layers", "transformer.resblocks"),
        (r"layer_norm(\d)", r"ln_\1"),
        (r"self_attn\.qkv\.", "attn.in_proj_"),
        (r"self_attn", "attn"),
        (r"mlp\.fc1", "mlp.c_fc"),
        (r"mlp\.fc2", "mlp.c_proj"),
        (r"final_layer_norm", "ln_final"),
        (r"^head\.", "text_projection."),
        (r"^", "text."),
    ],
}


def load_siglip(architecture: str, folder: Path) -> torch.nn.Module:
    """Build OpenCLIP's `architecture` and fill it from the checkpoint in `folder`."""
    config = open_clip.get_model_config(architecture)
    config.pop("custom_text", None)
    model: torch.nn.Module = open_clip.CustomTextCLIP(**config)
    model.load_state_dict(open_clip_weights(load_file(folder / "model.safetensors")))
    for module in model.modules():
        for name, child in module.named_children():
            if type(child).__name__ == "GELU":  # Google trained with the tanh form
                setattr(module, name, torch.nn.GELU(approximate="tanh"))
    return model.eval()


def open_clip_weights(weights: Weights) -> Weights:
    """From Google's, which it uses up."""
    _join_attention_inputs(weights)
    for kind in ("weight", "bias"):
        query, *key_value = weights.pop(f"vision_model.head.attention.in_proj_{kind}").chunk(3)
        weights[f"vision_model.head.q.{kind}"] = query
        weights[f"vision_model.head.kv.{kind}"] = torch.cat(key_value)
    positions = weights.pop("vision_model.embeddings.position_embedding.weight")
    weights["vision_model.pos_embed"] = positions[None]

    translated = {name: weights.pop(name).reshape(()) for name in ("logit_scale", "logit_bias")}
    for name, value in weights.items():
        tower, renamed = name.split(".", 1)
        for pattern, replacement in _RENAMES[tower]:
            renamed = re.sub(pattern, replacement, renamed)
        translated[renamed] = value
    return translated


def _join_attention_inputs(weights: Weights) -> None:
    for name in [name for name in weights if ".q_proj." in name]:
        parts = [weights.pop(name.replace("q_proj", f"{part}_proj")) for part in "qkv"]
        weights[name.replace("q_proj", "qkv")] = torch.cat(parts)
