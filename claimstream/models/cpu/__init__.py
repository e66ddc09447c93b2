"""Runs BERT, RoBERTa and DeBERTa-v3 models in eight bits on ONNX Runtime, without torch.

It may import what `claimstream.models` may.
"""
