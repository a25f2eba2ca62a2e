# A leaderboard on labels that people, rules and language models really got wrong.
# docs/results/leaderboard.md has its results. The four data sets that state a licence are downloaded.
# Give each other one a `path` in a --config file: a table with its features, `label` and
# `true_label`. One without a path is left out.
name: real-noise

datasets:
  cifar10n: &cifar
    kind: cifar10
    title: CIFAR-10N
    limit: 5000
    validation_limit: 0 # No clean label may select an epoch, as on the other data sets.
    backbone: facebook/dinov2-small
  cifar100n: { <<: *cifar, kind: cifar100, title: CIFAR-100N }
  # Both are under the MIT licence. Each address names a commit, so its content cannot change.
  noisy-ag-news:
    kind: table
    title: AG News
    path: null
    url: https://raw.githubusercontent.com/hhf-hd/NoisyAG-News/ec6fcb77d51960a63936e985ea5a98aa79f7d08e/dataset/samples10000valMed.csv
    true_label: gt
    ignore: [group] # It is bookkeeping that hints at which labels are wrong.
  activemq-szz:
    kind: table
    title: ActiveMQ
    path: null
    url: https://raw.githubusercontent.com/YuanruiZJU/SZZ-TSE/c1b7220c4067d1ec6b802ad48eef4b40cdc9cf20/data_results/data_csvs/activemq.csv
    # Four algorithms have labelled each change. The simplest is given, and the best counts as true.
    label: buggy_B2
    true_label: buggy_RA
    ignore: [buggy_AG, buggy_MA]
  trec-rules: &table
    kind: table
    title: TREC
    path: null
    true_label: true_label
    source: https://github.com/JerrryNie/DyGen
  hausa-news: &african
    <<: *table
    title: Hausa
    source: https://github.com/uds-lsv/transfer-distant-transformer-african
  yoruba-news: { <<: *african, title: Yoruba }
  jira-issue-types:
    <<: *table
    title: Jira
    source: https://github.com/hideakihata/BugReportClassificationDataset
  labelme-crowd: { <<: *table, title: LabelMe, source: "https://github.com/pilot7747/crowd-embeddings" }
  amazon-book-crowd: &reviews
    <<: *table
    title: Amazon
    source: https://github.com/Evgeneus/Label-Smoothing-in-Text-Classification
  movie-reviews-crowd: { <<: *reviews, title: Movies }
  cebab-stars-llm: { <<: *table, title: CEBaB, source: "https://github.com/nitaytech/AltTest" }

noises:
  cifar10n: { labels: worse_label }
  cifar100n: {}

learners:
  # What `geld score` fits on a table. It has no epochs, so only the fold methods can use it.
  blend: { landmarks: 512 }
  # The baselines need a network. No setting here was chosen by its results on these data sets.
  perceptron:
    { kind: numpy_mlp, hidden: [128], epochs: 20, learning_rate: 0.02, decay_after: [15, 18] }

methods:
  flagged: { repeats: 2, folds: 5, learner: blend, title: Flagged (blend) }
  geld-blend: &geld { kind: geld, repeats: 2, folds: 5, learner: blend, title: GELD (blend) }
  bias-blend: { <<: *geld, mu: 0, title: Bias alone (blend) }
  geld: { repeats: 2, folds: 5 }
  o2u_net: { cyclical_epochs: 20, high_rate: 0.002, low_rate: 0.0002 }
  # It needs the share of wrong labels, which nobody knows of real data. This is one guess for all.
  co_teaching: { ramp_epochs: 5, forget_rate: 0.3 }
  vog: { reading: elements, snapshots: 10, stage: spread, title: VoG (loss gradient) }
  aum: { first_epochs: 15 }

experiments:
  leaderboard:
    datasets:
      [cifar10n, cifar100n, noisy-ag-news, activemq-szz, trec-rules, hausa-news, yoruba-news,
       jira-issue-types, labelme-crowd, amazon-book-crowd, movie-reviews-crowd, cebab-stars-llm]
    noise_of: { cifar10n: cifar10n, cifar100n: cifar100n }
    learners: [perceptron]
    # MentorNet is missing because it learns from clean labels, which real data does not come with.
    methods:
      [flagged, geld-blend, bias-blend, geld, loss, ave_loss, aum, cartography, forgetting, el2n,
       o2u_net, co_teaching, vog, bnn, random]
    trials: 1
    caption: Every method without a learner in brackets trains a perceptron. K = 2 and M = 5.
