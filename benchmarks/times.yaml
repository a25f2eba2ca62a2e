# Table 6 of `laptop` on stored embeddings, which spares the backbone. docs/paper.md has the results.
# geld reproduce laptop table_6 --out results --config benchmarks/times.yaml
datasets:
  embedded:
    kind: npz
    title: CIFAR-10
    path: data/cifar10/dinov2-small.npz
    features: train
    labels: train_labels
    validation_features: test
    validation_labels: test_labels
    classes: classes
    limit: 3000
    validation_limit: 500

experiments:
  table_6: { datasets: [embedded] }
