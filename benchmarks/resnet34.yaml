# ResNet-34 through the pipeline at a size that a CPU can bear: two models of 2,000 images each.
# docs/benchmarks.md says what goes into data/.
datasets:
  cifar10-4000:
    kind: parquet_images
    path: data/cifar10/train
    validation_path: data/cifar10/test.parquet
    limit: 4000
    validation_limit: 200

noises:
  aggre_label: { kind: cifar10n, labels: aggre_label, path: data/cifar10/CIFAR-10_human.pt }

learners:
  resnet34: { epochs: 5, decay_every: 4, batch_size: 32, learning_rate: 0.01 }

methods:
  geld: { repeats: 1, folds: 2 }

experiments:
  resnet34:
    datasets: [cifar10-4000]
    noises: [aggre_label]
    learners: [resnet34]
    methods: [geld]
    trials: 1
