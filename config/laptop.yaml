# Every table and figure of the paper, at a size for two cores. docs/paper.md says what it shows,
# and how to use files that you already have in place of the downloads.
name: laptop

datasets:
  cifar10: &subset
    kind: cifar10
    title: CIFAR-10
    limit: 10000
    validation_limit: 1000
    backbone: microsoft/resnet-18
    backbone_side: 96
  cifar100: { <<: *subset, kind: cifar100, title: CIFAR-100 }
  cifar10-pixels: { <<: *subset, backbone: null }
  cifar10-test: { <<: *subset, title: CIFAR-10H, swap: true }
  cifar10-lt: { <<: *subset, title: CIFAR-10-LT, imbalance: 20 }
  cifar100-lt: { <<: *subset, kind: cifar100, title: CIFAR-100-LT, imbalance: 20 }
  iris: { title: Iris }
  mammographic: { title: Mammographic }
  haberman: { title: Haberman }
  abalone: { title: Abalone }

noises:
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
  # The paper's schedule in small: the rate falls tenfold twice.
  head: { kind: numpy_mlp, hidden: [128], epochs: 10, learning_rate: 0.02, decay_after: [6, 8] }
  sigmoid_mlp: { epochs: 300, search_widths: [4, 16], search_rates: [0.01, 0.1, 0.5] }
  convnet:
    widths: [24, 64, 128]
    depth: 1
    stride: 2
    batch_size: 128
    learning_rate: 0.3
    augment: false
    select: accuracy

methods:
  geld: { repeats: 5, folds: 6, mu: 1 }
  o2u_net: { cyclical_epochs: 20 }
  mentor-pd: { kind: mentor_net, mentor: predefined, mentor_steps: 3000, title: MentorNet (PD) }
  mentor-dd: { kind: mentor_net, mentor: data_driven, mentor_steps: 3000, title: MentorNet (DD) }
  co_teaching: { ramp_epochs: 3 }
  # The paper gives Clothing1M's noise rate as about 38%, and CIFAR-10N's authors theirs as 40%.
  co-teaching-40: { kind: co_teaching, ramp_epochs: 3, forget_rate: 0.4, title: Co-teaching }
  vog-raw: { kind: vog, normalise: false, title: VoG }
  vog-early: { kind: vog, stage: early, title: VoG (first epochs) }
  vog-norms:
    { kind: vog, reading: norms, snapshots: 10, normalise: false, title: VoG (as worded) }
  aum: { first_epochs: 6 }
  mu-0: { kind: geld, mu: 0, title: mu = 0 }
  mu-0.5: { kind: geld, mu: 0.5, title: mu = 0.5 }
  mu-0.75: { kind: geld, mu: 0.75, title: mu = 0.75 }
  mu-1: { kind: geld, mu: 1, title: mu = 1 }
  mu-1.25: { kind: geld, mu: 1.25, title: mu = 1.25 }
  mu-1.5: { kind: geld, mu: 1.5, title: mu = 1.5 }
  mu-2: { kind: geld, mu: 2, title: mu = 2 }
  4x5: { kind: geld, repeats: 4, folds: 5, title: "K = 4, M = 5" }
  5x6: { kind: geld, repeats: 5, folds: 6, title: "K = 5, M = 6" }
  5x8: { kind: geld, repeats: 5, folds: 8, title: "K = 5, M = 8" }
  5x10: { kind: geld, repeats: 5, folds: 10, title: "K = 5, M = 10" }
  geld-subset: { kind: geld, subset: 0.25, title: GELD (a quarter of the rows) }
  geld-dropout: { kind: geld, dropout: 0.2, title: GELD (dropout passes) }
  geld-warm: { kind: geld, warm_start: true, warm_epochs: 5, title: GELD (warm start) }
  geld-convnet: { kind: geld, title: GELD (convnet) }
  loss-convnet: { kind: loss, title: Loss (convnet) }
  ave-loss-convnet: { kind: ave_loss, title: AveLoss (convnet) }
  o2u-convnet: { kind: o2u_net, cyclical_epochs: 20, title: "O2U-Net (convnet, ResNet's rates)" }
  # O2U-Net's own rates are a ResNet's. These two take the rate of their learner.
  o2u-perceptron: &own-rates
    { kind: o2u_net, cyclical_epochs: 20, high_rate: null, low_rate: null, title: O2U-Net }
  o2u-convnet-rates: { <<: *own-rates, batch_size: 128, title: O2U-Net (convnet) }

experiments:
  theory: { scaling: raw }
  figure_08: &noisy
    datasets: [cifar10]
    noises: [symmetric-20, symmetric-40, symmetric-60, pair-flip-20, pair-flip-40, pair-flip-60]
    learners: [head]
    methods: [geld, loss, ave_loss, o2u_net, mentor-pd, mentor-dd, co_teaching, vog]
    trials: 1
    caption: &small >-
      10,000 images and one trial. A small perceptron on a frozen ResNet-18 stands in for every
      method's network.
  figure_09: { <<: *noisy, datasets: [cifar100] }
  figure_10: { kind: noise_samples, datasets: [cifar10] }
  figure_11: { <<: *noisy, datasets: &both [cifar10, cifar100], noises: [salt-20, salt-40] }
  figure_12:
    kind: small_margins
    datasets: &uci [iris, mammographic, haberman, abalone]
    learners: [sigmoid_mlp]
    methods: [geld, loss, ave_loss, o2u-perceptron]
    trials: 1
    caption: One trial, and 300 epochs in place of 10,000.
  figure_13: &extremes
    kind: extremes
    datasets: [cifar10-test]
    noises: [cifar10h]
    learners: [head]
    caption: &voted >-
      CIFAR-10H's votes on 10,000 images stand in for AVA's ratings, and a small perceptron on a
      frozen ResNet-18 for ResNet-101. One trial.
  figure_14: { <<: *extremes, end: lowest }
  figure_15: &tail
    kind: long_tail
    datasets: [cifar10-lt]
    learners: [head]
    methods: [geld, loss, ave_loss, o2u_net, vog-raw]
    trials: 1
    caption: >-
      At most 10,000 images at 20:1, and one trial. A small perceptron on a frozen ResNet-18 stands
      in for ResNet-34. VoG is not normalised by class.
  figure_16: { <<: *tail, datasets: [cifar100-lt] }
  figure_17: { <<: *noisy, kind: histograms, noises: [symmetric-40, pair-flip-40], methods: [geld] }
  table_1: &flips
    <<: *noisy
    kind: f1_table
    datasets: *both
    noises: [pair-flip-20, pair-flip-40, pair-flip-60]
    methods: &mus [mu-0, mu-0.5, mu-0.75, mu-1, mu-1.25, mu-1.5, mu-2]
    published: table_1
  table_2: { kind: dataset_sizes, datasets: *uci, published: table_2 }
  table_3:
    <<: *extremes
    kind: uncertainty
    methods: [loss, ave_loss, o2u_net, bnn, geld, random]
    trials: 1
    published: table_3
    stands_for: { CIFAR-10H: AVA }
  table_4:
    <<: *flips
    noises: [pair-flip-20]
    methods: [4x5, 5x6, 5x8, 5x10]
    published: table_4
    caption: >-
      10,000 images, one trial and one noise rate. A small perceptron on a frozen ResNet-18 stands
      in for ResNet-34.
  table_5:
    <<: *flips
    methods: [geld, o2u_net, co_teaching, mentor-pd, mentor-dd, ave_loss, loss]
    also: [from_scratch]
    published: table_5
    stands_for:
      { GELD (convnet): GELD (AlexNet), MentorNet (PD): MentorNet, MentorNet (DD): MentorNet }
    caption: >-
      10,000 images and one trial. A small perceptron on a frozen ResNet-18 stands in for every
      method's network, and a small convnet, trained from scratch in one setting, for AlexNet.
  table_6:
    <<: *noisy
    kind: timing
    noises: [pair-flip-20]
    methods: [o2u_net, geld, geld-subset, geld-dropout, geld-warm]
    published: table_6
    caption: >-
      A worker is one core, where the paper's is a GPU. 10,000 images, and a small perceptron on a
      frozen ResNet-18 in place of ResNet-34.
  table_7:
    <<: *noisy
    kind: cleaning
    noises: [cifar10n]
    methods: [random, mentor-dd, co-teaching-40, o2u_net, geld]
    published: table_7
    stands_for: { CIFAR-10: Clothing1M, MentorNet (DD): MentorNet }
    caption: >-
      10,000 CIFAR-10 images with CIFAR-10N's worse_label stand in for Clothing1M, a small
      perceptron on a frozen ResNet-18 for ResNet-101, and K = 5, M = 6 for 50 and 50. One trial.
  from_scratch: &scratch
    datasets: [cifar10-pixels]
    noises: [pair-flip-20]
    learners: [convnet]
    methods: [geld-convnet, loss-convnet, ave-loss-convnet, o2u-convnet-rates, o2u-convnet]
    trials: 1
    caption: A small convnet, trained from scratch on 10,000 images. One trial.
  from_scratch_mu: { <<: *scratch, kind: f1_table, methods: *mus }
  from_scratch_histograms: { <<: *scratch, kind: histograms, methods: [geld-convnet] }
  from_scratch_accuracy: { <<: *scratch, kind: cleaning, methods: [geld-convnet], drop: 0.2 }
  peers:
    <<: *noisy
    kind: f1_table
    datasets: *both
    methods: [geld, aum, cartography, forgetting, el2n]
  variants:
    <<: *noisy
    kind: f1_table
    noises: [pair-flip-20]
    methods: [geld, geld-subset, geld-dropout, geld-warm, vog, vog-early, vog-norms]
