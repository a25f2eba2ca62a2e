# Every table, figure and claim of the paper on all of CIFAR, with a fast convnet that trains from
# scratch, for one GPU. `geld reproduce gpu --list` gives its projected time.
name: gpu
device: cuda
# A fold job spends about as long starting as computing, so several are needed to fill a GPU.
jobs_per_gpu: 4
checkpoint_seconds: 30

datasets:
  cifar10: { title: CIFAR-10 }
  cifar100: { title: CIFAR-100 }
  # Half of the test set is kept from every fit, for the experiments that measure accuracy.
  cifar10-tested: { kind: cifar10, title: CIFAR-10, validation_limit: 5000 }
  cifar100-tested: { kind: cifar100, title: CIFAR-100, validation_limit: 5000 }
  cifar10-test: { kind: cifar10, title: CIFAR-10H, swap: true, validation_limit: 5000 }
  cifar10-lt: { kind: cifar10, title: CIFAR-10-LT, imbalance: 20 }
  cifar100-lt: { kind: cifar100, title: CIFAR-100-LT, imbalance: 20 }
  iris: { title: Iris }
  mammographic: { title: Mammographic }
  haberman: { title: Haberman }
  abalone: { title: Abalone }
  # These two cannot be downloaded freely. CIFAR-10H and CIFAR-10N stand in until they have a path.
  ava: { title: AVA, path: null, side: 64 }
  clothing1m: { title: Clothing1M, path: null, side: 64, limit: 100000, validation_limit: 10000 }

noises:
  clean: { title: No noise }
  symmetric-20: { kind: symmetric, rate: 0.2, title: Symmetric 20% }
  symmetric-40: { kind: symmetric, rate: 0.4, title: Symmetric 40% }
  symmetric-60: { kind: symmetric, rate: 0.6, title: Symmetric 60% }
  pair-flip-20: { kind: pair_flip, rate: 0.2, title: Pair-flip 20% }
  pair-flip-40: { kind: pair_flip, rate: 0.4, title: Pair-flip 40% }
  pair-flip-60: { kind: pair_flip, rate: 0.6, title: Pair-flip 60% }
  salt-20: { kind: salt_and_pepper, rate: 0.2, title: Salt and pepper 20% }
  salt-40: { kind: salt_and_pepper, rate: 0.4, title: Salt and pepper 40% }
  cifar10n: { labels: worse_label, title: CIFAR-10N }

learners:
  # Longer than its default and without augmentation, so that it can come to fit wrong labels. The
  # table `regime` shows whether it does.
  convnet: &convnet { kind: convnet, epochs: 16, augment: false, select: accuracy }
  convnet-last: { <<: *convnet, select: last }
  alexnet: { epochs: 30, batch_size: 256, decay_after: [15, 22] }
  sigmoid_mlp: { epochs: 1000, search_widths: [4, 16, 64], search_rates: [0.01, 0.1] }

methods:
  geld: &geld { kind: geld, repeats: 2, folds: 5 }
  # Its rates are a tenth of the learner's, as in the paper.
  o2u_net: { cyclical_epochs: 8, cycle: 4, batch_size: 256, high_rate: 0.075, low_rate: 0.0075 }
  mentor_net: { mentor: data_driven, mentor_steps: 5000 }
  co_teaching: { ramp_epochs: 3 }
  vog-elements:
    { kind: vog, reading: elements, snapshots: 8, stage: spread, title: VoG (loss gradient) }
  vog-raw: { kind: vog, normalise: false, title: VoG }
  o2u-perceptron:
    { kind: o2u_net, cyclical_epochs: 50, high_rate: null, low_rate: null, title: O2U-Net }
  # The paper gives Clothing1M's noise rate as about 38%, and CIFAR-10N's authors theirs as 40%.
  co-teaching-40: { kind: co_teaching, ramp_epochs: 3, forget_rate: 0.4, title: Co-teaching }
  mu-0.5: { <<: *geld, mu: 0.5, title: mu = 0.5 }
  mu-0.75: { <<: *geld, mu: 0.75, title: mu = 0.75 }
  mu-1: { <<: *geld, mu: 1, title: mu = 1 }
  mu-1.25: { <<: *geld, mu: 1.25, title: mu = 1.25 }
  mu-1.5: { <<: *geld, mu: 1.5, title: mu = 1.5 }
  mu-2: { <<: *geld, mu: 2, title: mu = 2 }
  2x5: { <<: *geld, title: "K = 2, M = 5" }
  4x5: { kind: geld, repeats: 4, folds: 5, title: "K = 4, M = 5" }
  5x6: { kind: geld, repeats: 5, folds: 6, title: "K = 5, M = 6" }
  5x8: { kind: geld, repeats: 5, folds: 8, title: "K = 5, M = 8" }
  5x10: { kind: geld, repeats: 5, folds: 10, title: "K = 5, M = 10" }
  geld-5x6: { kind: geld, title: GELD }
  geld-subset: { kind: geld, subset: 0.25, title: GELD (a quarter of the rows) }
  geld-dropout: { kind: geld, dropout: 0.2, title: GELD (dropout passes) }
  geld-alexnet: { <<: *geld, learner: alexnet, title: GELD (AlexNet) }
  geld-last: { <<: *geld, learner: convnet-last, title: GELD (last epoch) }
  geld-warm: &warm
    { <<: *geld, repeats: 1, warm_start: true, warm_epochs: 2, title: GELD (noisy start) }
  geld-warm-clean: { <<: *warm, warm_labels: clean, title: GELD (clean start) }

experiments:
  claims:
    caption: &small >-
      A convnet of 16 epochs stands in for every method's network, and K = 2, M = 5 for 5 and 6.
  regime: &twice
    datasets: [cifar10-tested, cifar100-tested]
    noises: [clean, symmetric-40]
    learners: [convnet]
    trials: 2
  gaps:
    <<: *twice
    kind: f1_table
    datasets: [cifar10]
    noises: [pair-flip-40, pair-flip-60]
    methods: [geld-last, geld, geld-warm, geld-warm-clean]
    caption: >-
      GELD selects each model's epoch on clean validation labels. A start is a model of all rows,
      which the fold models fine-tune at a rate of 1e-6. The clean one has learnt the true labels.
      The paper's Table 5 has 95.77 at pair-flip 40%, and 95.82 at 60%.
  theory: { scaling: raw }
  figure_08: &noisy
    <<: *twice
    datasets: [cifar10]
    noises: [symmetric-20, symmetric-40, symmetric-60, pair-flip-20, pair-flip-40, pair-flip-60]
    methods: [geld, loss, ave_loss, o2u_net, mentor_net, co_teaching, vog, vog-elements]
    caption: *small
  figure_09: { <<: *noisy, datasets: [cifar100] }
  figure_10: { kind: noise_samples, datasets: [cifar10] }
  figure_11: { <<: *noisy, datasets: &both [cifar10, cifar100], noises: [salt-20, salt-40] }
  figure_12:
    kind: small_margins
    datasets: &uci [iris, mammographic, haberman, abalone]
    learners: [sigmoid_mlp]
    methods: [geld, loss, ave_loss, o2u-perceptron]
    caption: 1,000 epochs in place of 10,000, and K = 2, M = 5.
  figure_13: &extremes
    kind: extremes
    datasets: [ava]
    learners: [convnet]
    caption: A convnet on 64 pixels stands in for ResNet-101.
    stand_in: figure_13_votes
  figure_13_votes: &votes
    kind: extremes
    datasets: [cifar10-test]
    noises: [cifar10h]
    learners: [convnet]
    caption: CIFAR-10H's votes stand in for AVA's ratings, and a convnet for ResNet-101.
  figure_14: { <<: *extremes, end: lowest, stand_in: figure_14_votes }
  figure_14_votes: { <<: *votes, end: lowest }
  figure_15: &tail
    <<: *noisy
    kind: long_tail
    datasets: [cifar10-lt]
    noises: [clean]
    methods: [geld, loss, ave_loss, o2u_net, vog-raw]
    caption: A convnet of 16 epochs stands in for ResNet-34. VoG is not normalised by class.
  figure_16: { <<: *tail, datasets: [cifar100-lt] }
  figure_17: { <<: *noisy, kind: histograms, noises: [symmetric-40, pair-flip-40], methods: [geld] }
  table_1: &flips
    <<: *noisy
    kind: f1_table
    datasets: *both
    noises: [pair-flip-20, pair-flip-40, pair-flip-60]
    methods: [mu-0.5, mu-0.75, mu-1, mu-1.25, mu-1.5, mu-2]
    published: table_1
  table_2: { kind: dataset_sizes, datasets: *uci, published: table_2 }
  table_3:
    <<: [&uncertain { kind: uncertainty, trials: 2, published: table_3 }, *extremes]
    methods: &doubts [loss, ave_loss, o2u_net, bnn, geld, random]
    stand_in: table_3_votes
  table_3_votes: { <<: [*uncertain, *votes], methods: *doubts, stands_for: { CIFAR-10H: AVA } }
  table_4: &one-setting
    <<: *flips
    datasets: [cifar10]
    noises: [pair-flip-20]
    methods: [2x5, 4x5, 5x6, 5x8, 5x10]
    published: table_4
    caption: A convnet of 16 epochs stands in for ResNet-34.
  table_5:
    <<: *flips
    methods: [geld, o2u_net, co_teaching, mentor_net, ave_loss, loss]
    also: [simple_model]
    published: table_5
  table_6:
    <<: *one-setting
    kind: timing
    methods: [o2u_net, geld-5x6, geld-subset, geld-dropout]
    published: table_6
    caption: >-
      A worker is one of the jobs that share a GPU, where the paper's is a whole RTX 3090. A convnet
      of 16 epochs stands in for ResNet-34.
  table_7: &cleaning
    <<: *twice
    kind: cleaning
    datasets: [clothing1m]
    noises: [clean]
    methods: [random, mentor_net, co-teaching-40, o2u_net, geld]
    published: table_7
    caption: >-
      100,000 images. A convnet on 64 pixels stands in for ResNet-101, and K = 2, M = 5 for 50 and
      50.
    stand_in: table_7_crowd
  table_7_crowd:
    <<: *cleaning
    datasets: [cifar10-tested]
    noises: [cifar10n]
    stands_for: { CIFAR-10: Clothing1M }
    caption: >-
      CIFAR-10N's worse_label stands in for Clothing1M, a convnet for ResNet-101, and K = 2, M = 5
      for 50 and 50.
    stand_in: null
  simple_model:
    { <<: *noisy, noises: [pair-flip-20], methods: [geld, geld-alexnet], caption: AlexNet has 30 epochs. }
