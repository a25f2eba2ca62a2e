# One machine with one GPU or several. docs/how-to/clusters.md describes it.
__use_yte__: true
__definitions__:
  - from geld.base.hardware.gpu_slots import count_gpus

config:
  device: cuda
resources:
  # Two jobs to a GPU, so that one computes while the other starts up or loads its batch.
  gpu: ?2 * max(count_gpus(), 1)
