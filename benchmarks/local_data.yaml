# Files under data/ in place of the downloads of `laptop` and `gpu`. docs/results/README.md lists them.
# `python -m benchmarks laptop` uses them.
datasets:
  cifar10: &cifar10
    kind: parquet_images
    path: data/cifar10/train
    validation_path: data/cifar10/test.parquet
  cifar10-test: *cifar10
  cifar10-tested: *cifar10
  cifar10-lt: *cifar10
  cifar100: &cifar100
    kind: parquet_images
    path: data/cifar100/train-first-10000.parquet
    validation_path: data/cifar100/test-first-2000.parquet
  cifar100-lt: *cifar100
  cifar100-tested: *cifar100
  iris: { path: data/uci/iris.data }
  mammographic: { path: data/uci/mammographic_masses.data }
  haberman: { path: data/uci/haberman.data }
  abalone: { path: data/uci/abalone.data }

noises:
  cifar10n: { path: data/cifar10/CIFAR-10_human.pt }
  cifar10h: { path: data/cifar10/cifar10h-counts.npy }
