# Test accuracy against the share of the rows kept, on 10,000 embeddings of CIFAR-10.
# docs/results/training.md has the results.
datasets:
  # 1,000 of CIFAR-10's test images select epochs, and the other 9,000 are the test rows.
  cifar10:
    kind: npz
    path: data/cifar10/dinov2-small.npz
    features: train
    labels: train_labels
    validation_features: test
    validation_labels: test_labels
    classes: classes
    limit: 10000
    validation_limit: 1000

noises:
  random_label1: { kind: cifar10n, labels: random_label1, path: data/cifar10/CIFAR-10_human.pt }

learners:
  mlp-64: { kind: numpy_mlp, hidden: [64], learning_rate: 0.02, epochs: 12, decay_every: 8 }

methods:
  geld: { repeats: 2, folds: 4 }

experiments:
  pruning:
    datasets: [cifar10]
    noises: [clean, random_label1]
    learners: [mlp-64]
    # The ridge classifier has no epochs, so a small share is not trained for fewer steps.
    final_learner: linear
    drop: [0.1, 0.3]
    trials: 3
