# GELD on real wrong labels: both variants, with and without the variance, for three learners.
# docs/benchmarks.md says what goes into data/.
datasets:
  cifar10-dinov2:
    kind: npz
    path: data/cifar10/dinov2-small.npz
    features: train
    labels: train_labels
    classes: classes

noises:
  worse_label: { kind: cifar10n, labels: worse_label, path: data/cifar10/CIFAR-10_human.pt }
  pair-flip-20: { kind: pair_flip, rate: 0.2 }

# No learner selects an epoch, so no clean label of any kind reaches training.
learners:
  # A logistic regression with the penalty of scikit-learn's at C = 30 / N.
  regularised:
    kind: numpy_mlp
    hidden: []
    weight_decay: 0.033
    learning_rate: 0.01
    batch_size: 256
    epochs: 9
    decay_every: 3
    select: last
  memorising-mlp:
    kind: numpy_mlp
    hidden: [512]
    weight_decay: 0
    batch_size: 256
    epochs: 25
    decay_every: 20
    select: last
  memorising-trees: { kind: extra_trees, trees: 20 }

methods:
  kl: { kind: geld, variance: kl }
  kl-mu0: { kind: geld, variance: kl, mu: 0 }
  cross-entropy: { kind: geld, variance: cross_entropy }
  cross-entropy-mu0: { kind: geld, variance: cross_entropy, mu: 0 }

experiments:
  cifar10n:
    datasets: [cifar10-dinov2]
    noises: [worse_label]
    learners: [regularised, memorising-mlp, memorising-trees]
    methods: &variants [kl, kl-mu0, cross-entropy, cross-entropy-mu0]
    trials: 1
  digits:
    datasets: [digits]
    noises: [pair-flip-20]
    learners: [memorising-trees]
    methods: *variants
    trials: 1
