# Whether the variance helps to find real wrong labels, for one learner that cannot memorise them and
# two that can. docs/results/leaderboard.md has the results.
datasets:
  cifar10-dinov2:
    kind: npz
    title: CIFAR-10N
    path: data/cifar10/dinov2-small.npz
    features: train
    labels: train_labels
    classes: classes
    limit: 10000

noises:
  worse_label: { kind: cifar10n, labels: worse_label, path: data/cifar10/CIFAR-10_human.pt }

# No learner selects an epoch, so no clean label of any kind reaches training.
learners:
  # A logistic regression with the penalty of scikit-learn's at C = 30 / N.
  logistic:
    kind: numpy_mlp
    hidden: []
    weight_decay: 0.033
    learning_rate: 0.01
    batch_size: 256
    epochs: 9
    decay_every: 3
    select: last
  perceptron:
    kind: numpy_mlp
    hidden: [512]
    weight_decay: 0
    batch_size: 256
    epochs: 25
    decay_every: 20
    select: last
  trees: { kind: extra_trees, trees: 20 }

methods:
  geld: { repeats: 2, folds: 6 }
  bias: { kind: geld, repeats: 2, folds: 6, mu: 0, title: Bias alone }
  cross-entropy: { kind: geld, repeats: 2, folds: 6, variance: cross_entropy, title: GELD (cross-entropy) }

experiments:
  variance:
    datasets: [cifar10-dinov2]
    noises: [worse_label]
    learners: [logistic, perceptron, trees]
    methods: [geld, bias, cross-entropy]
    trials: 1
    r: [1]
