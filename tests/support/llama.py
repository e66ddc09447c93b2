"""A real OpenAI-compatible server on loopback: llama.cpp running a very small chat model."""

import json
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

import gguf
import httpx
from huggingface_hub import hf_hub_download

from claimstream.downloads import conda_forge, storage
from tests.support.site import free_port
from tests.support.waiting import until

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
VERSION = "9222"
CONTEXT = 8192


@contextmanager
def serving_llm(folder):
    """Yield the base URL. The server's log is llama.log in the folder."""
    command = [_server(), "--model", _model(), "--alias", MODEL, "--jinja", "--threads", "1"]
    # Requests queue for one slot; in several, they would compete for the context.
    command += ["--ctx-size", str(CONTEXT), "--parallel", "1"]
    port = free_port()
    command += ["--host", "127.0.0.1", "--port", str(port)]
    url = f"http://127.0.0.1:{port}/v1"
    log = folder / "llama.log"
    with log.open("w") as output:
        process = subprocess.Popen(command, stdout=output, stderr=subprocess.STDOUT)

    def healthy():
        assert process.poll() is None, log.read_text()
        with suppress(httpx.TransportError):
            return httpx.get(f"{url}/health", trust_env=False).is_success

    try:
        until(healthy, "llama-server")
        yield url
    finally:
        process.terminate()
        with suppress(subprocess.TimeoutExpired):
            process.wait(10)
        process.kill()
        process.wait()


def _server():
    # Only Linux has CUDA builds to avoid.
    build = "cpu*" if sys.platform == "linux" else "*"
    prefix = conda_forge.install(f"llama.cpp-{VERSION}", f"llama.cpp =={VERSION} {build}")
    return prefix / "bin" / "llama-server"


def _model():
    name = "smollm2-135m-instruct-q8_0"
    with storage.installing(name) as prefix:
        if prefix:
            prefix.mkdir()
            _convert(prefix / "model.gguf")
    return storage.cache_folder() / name / "model.gguf"


def _read(name):
    return json.loads(Path(hf_hub_download(MODEL, name)).read_bytes())


def _convert(path):
    config = _read("config.json")
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    _add_vocabulary(writer, config)
    _add_weights(writer, config)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _add_vocabulary(writer, config):
    tokenizer = _read("tokenizer.json")
    ids = tokenizer["model"]["vocab"]
    tokens = sorted(ids, key=ids.get)
    special = {token["content"] for token in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types(
        [gguf.TokenType.CONTROL if t in special else gguf.TokenType.NORMAL for t in tokens]
    )
    writer.add_token_merges(tokenizer["model"]["merges"])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_chat_template(_read("tokenizer_config.json")["chat_template"])


def _add_weights(writer, config):
    # NumPy has no bfloat16. Imported here so that only the first run waits for torch.
    from safetensors.torch import load_file

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    half_head = config["hidden_size"] // config["num_attention_heads"] // 2
    # There is no output tensor: llama.cpp then reuses the embeddings, as this model does.
    for name, tensor in load_file(hf_hub_download(MODEL, "model.safetensors")).items():
        if name.endswith(("q_proj.weight", "k_proj.weight")):
            # transformers rotates the halves of a head; llama.cpp rotates adjacent pairs.
            tensor = tensor.unflatten(0, (-1, 2, half_head)).transpose(1, 2).flatten(0, 2)
        # This build has no fast f16 arithmetic: q8_0 generates four times as fast.
        kind = gguf.GGMLQuantizationType["Q8_0" if tensor.ndim == 2 else "F32"]
        data = gguf.quantize(tensor.float().numpy(), kind)
        writer.add_tensor(names.get_name(name, try_suffixes=[".weight"]), data, raw_dtype=kind)
