# Files under data/ for the leaderboard. docs/results/README.md lists them.
# `python -m benchmarks leaderboard` uses them.
datasets:
  cifar10n:
    kind: npz
    path: data/cifar10/dinov2-small.npz
    features: train
    labels: train_labels
    classes: classes
    backbone: null
  noisy-ag-news: { path: data/text/noisy-ag-news.parquet, true_label: true_label, ignore: [] }
  yoruba-news: { path: data/text/yoruba-news.parquet }
  activemq-szz:
    { path: data/real-noise/activemq-szz.parquet, label: label, true_label: true_label, ignore: [] }
  trec-rules: { path: data/real-noise/trec-rules.parquet }
  hausa-news: { path: data/real-noise/hausa-news.parquet }
  jira-issue-types: { path: data/real-noise/jira-issue-types.parquet }
  labelme-crowd: { path: data/real-noise/labelme-crowd.parquet }
  amazon-book-crowd: { path: data/real-noise/amazon-book-crowd.parquet }
  movie-reviews-crowd: { path: data/real-noise/movie-reviews-crowd.parquet }
  cebab-stars-llm: { path: data/real-noise/cebab-stars-llm.parquet }
  cifar100n-25-classes:
    kind: table
    title: CIFAR-100N
    path: data/real-noise/cifar100n-25-classes.parquet
    true_label: true_label

noises:
  cifar10n: { path: data/cifar10/CIFAR-10_human.pt }

experiments:
  leaderboard:
    datasets:
      [cifar10n, cifar100n-25-classes, noisy-ag-news, activemq-szz, trec-rules, hausa-news,
       yoruba-news, jira-issue-types, labelme-crowd, amazon-book-crowd, movie-reviews-crowd,
       cebab-stars-llm]
