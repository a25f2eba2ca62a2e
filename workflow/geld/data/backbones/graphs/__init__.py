"""The two default backbones on a CPU, as graphs for ONNX Runtime.

Their graphs are put together from the weights. An export would import PyTorch in every run, which
takes longer than embedding a small table. The tests hold their vectors to those of PyTorch.
"""
