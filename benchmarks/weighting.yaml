# Retraining with weights from GELD, on 10,000 embeddings of CIFAR-10.
# docs/results/training.md has the results.
datasets:
  # 1,000 of CIFAR-10's test images select epochs, and the other 9,000 are the test rows.
  cifar10: &cifar10
    kind: npz
    path: data/cifar10/dinov2-small.npz
    features: train
    labels: train_labels
    validation_features: test
    validation_labels: test_labels
    classes: classes
    limit: 10000
    validation_limit: 1000
  cifar10-long-tail: { <<: *cifar10, imbalance: 20 }

noises:
  symmetric-40: { kind: symmetric, rate: 0.4 }
  worse_label: { kind: cifar10n, labels: worse_label, path: data/cifar10/CIFAR-10_human.pt }

learners:
  mlp-64: { kind: numpy_mlp, hidden: [64], learning_rate: 0.02, epochs: 12, decay_every: 8 }

methods:
  geld: { repeats: 2, folds: 4 }

experiments:
  weighting_noisy:
    kind: weighting
    datasets: [cifar10]
    noises: [symmetric-40, worse_label]
    learners: [mlp-64]
    drop: [0.1, 0.4]
    trials: 3
  weighting_long_tail:
    kind: weighting
    datasets: [cifar10-long-tail]
    noises: [clean, worse_label]
    learners: [mlp-64]
    drop: [0.1, 0.4]
    trials: 3
