"""PyTorch is only told what GPUs there are."""

import pytest
import torch

from geld.base.errors import GeldError
from geld.base.hardware import devices, threads


@pytest.fixture
def old_gpu(monkeypatch):
    def no_kernel(*arguments, **options):
        raise RuntimeError("CUDA error: no kernel image is available\nfor execution")

    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "0")
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch, "ones", no_kernel)


def test_a_gpu_without_kernels_counts_as_none_unless_it_is_asked_for(old_gpu):
    assert devices.choose_device("auto").type == "cpu"
    assert not devices.uses_gpu("auto")
    with pytest.raises(GeldError, match=r"cannot use the GPU \(CUDA error: no kernel image"):
        devices.choose_device("cuda")


def test_threads_are_shared_out_where_blas_cannot_be_asked(monkeypatch):
    unseen = threads._blas().select(user_api="none")
    monkeypatch.setattr(threads, "_blas", lambda: unseen)
    monkeypatch.setenv("VECLIB_MAXIMUM_THREADS", "16")
    assert threads.available_cores() == 16
    inside = threads.in_parallel(lambda _: threads.available_cores(), range(3))
    assert list(inside) == [2, 2, 2]
