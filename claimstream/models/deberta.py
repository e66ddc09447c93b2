"""Makes DeBERTa faster on short texts, without changing what it computes."""

from typing import Any


def narrow_positions(model: Any) -> None:
    """Have each layer project only the relative positions that its input can contain.

    DeBERTa projects all 512 of them on every call, which costs more than reading two sentences.
    """
    for module in model.modules():
        if type(module).__name__ == "DisentangledSelfAttention" and hasattr(module, "pos_ebd_size"):
            module.register_forward_pre_hook(_narrow, with_kwargs=True)


def _narrow(attention: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    positions = kwargs.get("rel_embeddings")
    if positions is None:
        return None
    middle = len(positions) // 2
    reach = attention.pos_ebd_size = min(middle, args[0].size(1))
    return args, kwargs | {"rel_embeddings": positions[middle - reach : middle + reach]}
