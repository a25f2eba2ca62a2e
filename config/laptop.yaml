# Every table, figure and claim of the paper, at a size for two cores.
# docs/how-to/paper.md says how to run it, and docs/results/paper.md what it shows.
name: laptop

datasets:
  cifar10: &subset
    kind: cifar10
    title: CIFAR-10
    limit: 3000
    validation_limit: 500
    test_limit: 1500
    backbone: facebook/dinov2-small
    backbone_side: 98
  cifar100: { <<: *subset, kind: cifar100, title: CIFAR-100, test_limit: 1000 }
  cifar10-test: { <<: *subset, title: CIFAR-10H, swap: true, limit: 2000, validation_limit: 300 }
  cifar10-lt: &tailed
    { <<: *subset, title: CIFAR-10-LT, imbalance: 20, limit: 1500, validation_limit: 300 }
  cifar100-lt: { <<: *tailed, kind: cifar100, title: CIFAR-100-LT, limit: 2500 }
  iris: { title: Iris }
  mammographic: { title: Mammographic }
  haberman: { title: Haberman }
  abalone: { title: Abalone }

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
  # Chosen by test accuracy and the share of wrong labels fitted, on images that no run here uses.
  head: &head
    { kind: numpy_mlp, hidden: [256], epochs: 30, learning_rate: 0.02, decay_after: [22, 27] }
  head-last: { <<: *head, select: last }
  narrow: { <<: *head, hidden: [16] }
  sigmoid_mlp: { epochs: 200, search_widths: [4, 16], search_rates: [0.05, 0.5] }

methods:
  geld: &geld { kind: geld, repeats: 2, folds: 5 }
  # Each baseline has the best F1 of two to four settings on those other images. O2U-Net's rates
  # are a tenth of the learner's, as in the paper.
  o2u_net: { cyclical_epochs: 20, high_rate: 0.002, low_rate: 0.0002 }
  mentor_net: { mentor: data_driven, mentor_steps: 1500 }
  co_teaching: { ramp_epochs: 5 }
  vog-elements:
    { kind: vog, reading: elements, snapshots: 10, stage: spread, title: VoG (loss gradient) }
  vog-raw: { kind: vog, normalise: false, title: VoG }
  vog-norms:
    { kind: vog, reading: norms, snapshots: 10, stage: spread, normalise: false, title: VoG (norms) }
  o2u-perceptron:
    { kind: o2u_net, cyclical_epochs: 20, high_rate: null, low_rate: null, title: O2U-Net }
  # The paper gives Clothing1M's noise rate as about 38%, and CIFAR-10N's authors theirs as 40%.
  co-teaching-40: { kind: co_teaching, ramp_epochs: 5, forget_rate: 0.4, title: Co-teaching }
  aum: { first_epochs: 22 }
  mu-0: { <<: *geld, mu: 0, title: mu = 0 }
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
  geld-narrow: { <<: *geld, learner: narrow, title: GELD (16 units) }
  geld-last: { <<: *geld, learner: head-last, title: GELD (last epoch) }
  # At a rate of 1e-6 the models hardly move, so one repeat stands for all.
  geld-warm: &warm
    { <<: *geld, repeats: 1, warm_start: true, warm_epochs: 10, title: GELD (noisy start) }
  geld-warm-clean: { <<: *warm, warm_labels: clean, title: GELD (clean start) }

experiments:
  claims:
    caption: &small >-
      3,000 images. A perceptron on a frozen DINOv2-small stands in for every method's network,
      and K = 2, M = 5 for 5 and 6.
  regime:
    datasets: &both [cifar10, cifar100]
    noises: [clean, symmetric-40, pair-flip-40]
    learners: [head]
  gaps:
    kind: f1_table
    datasets: [cifar10]
    noises: [symmetric-40, pair-flip-40, pair-flip-60]
    learners: [head]
    methods: [geld-last, geld, geld-warm, geld-warm-clean]
    caption: >-
      GELD selects each model's epoch on clean validation labels. A start is a model of all rows,
      which the fold models fine-tune at a rate of 1e-6. The clean one has learnt the true labels.
      The paper's Table 5 has 95.77 at pair-flip 40%, and 95.82 at 60%.
  theory: { scaling: raw }
  figure_08: &noisy
    datasets: [cifar10]
    noises: [symmetric-20, symmetric-40, symmetric-60, pair-flip-20, pair-flip-40, pair-flip-60]
    learners: [head]
    methods: [geld, loss, ave_loss, o2u_net, mentor_net, co_teaching, vog, vog-elements]
    caption: *small
  figure_09: { <<: *noisy, datasets: [cifar100] }
  figure_10: { kind: noise_samples, datasets: [cifar10] }
  figure_11: { <<: *noisy, datasets: *both, noises: [salt-20], trials: 2 }
  figure_12:
    kind: small_margins
    datasets: &uci [iris, mammographic, haberman, abalone]
    learners: [sigmoid_mlp]
    methods: [geld, loss, ave_loss, o2u-perceptron]
    caption: 200 epochs in place of 10,000, and K = 2, M = 5.
  figure_13: &extremes
    kind: extremes
    datasets: [cifar10-test]
    noises: [cifar10h]
    learners: [head]
    caption: >-
      CIFAR-10H's votes on 2,000 images stand in for AVA's ratings, and a perceptron on a frozen
      DINOv2-small for ResNet-101.
  figure_14: { <<: *extremes, end: lowest }
  figure_15: &tail
    kind: long_tail
    datasets: [cifar10-lt]
    learners: [head]
    methods: [geld, loss, ave_loss, o2u_net, vog-raw]
    caption: >-
      A subset at 20:1. A perceptron on a frozen DINOv2-small stands in for ResNet-34. VoG is not
      normalised by class.
  figure_16: { <<: *tail, datasets: [cifar100-lt] }
  figure_17:
    { <<: *noisy, kind: histograms, noises: [symmetric-40, pair-flip-40], methods: [geld], trials: 3 }
  table_1: &flips
    <<: *noisy
    kind: f1_table
    datasets: *both
    noises: [pair-flip-20, pair-flip-40, pair-flip-60]
    methods: [mu-0, mu-0.5, mu-0.75, mu-1, mu-1.25, mu-1.5, mu-2]
    published: table_1
  table_2: { kind: dataset_sizes, datasets: *uci, published: table_2 }
  table_3:
    <<: *extremes
    kind: uncertainty
    methods: [loss, ave_loss, o2u_net, bnn, geld, random]
    published: table_3
    stands_for: { CIFAR-10H: AVA }
  table_4: &one-setting
    datasets: [cifar10]
    noises: [pair-flip-20]
    learners: [head]
    trials: 2
    kind: f1_table
    methods: [2x5, 4x5, 5x6, 5x8, 5x10]
    published: table_4
    caption: 3,000 images. A perceptron on a frozen DINOv2-small stands in for ResNet-34.
  table_5:
    <<: *flips
    methods: [geld, o2u_net, co_teaching, mentor_net, ave_loss, loss]
    also: [simple_model]
    published: table_5
    stands_for: { GELD (16 units): GELD (AlexNet) }
  table_6:
    <<: *one-setting
    kind: timing
    methods: [o2u_net, geld-5x6, geld-subset, geld-dropout]
    published: table_6
    caption: >-
      A worker is one core, where the paper's is a GPU. A perceptron on 3,000 vectors stands in for
      ResNet-34.
  table_7:
    <<: *noisy
    kind: cleaning
    noises: [cifar10n]
    methods: [random, mentor_net, co-teaching-40, o2u_net, geld]
    published: table_7
    stands_for: { CIFAR-10: Clothing1M }
    caption: >-
      3,000 CIFAR-10 images with CIFAR-10N's worse_label stand in for Clothing1M, a perceptron on a
      frozen DINOv2-small for ResNet-101, and K = 2, M = 5 for 50 and 50.
  simple_model:
    <<: *noisy
    noises: [pair-flip-20]
    methods: [geld, geld-narrow]
    caption: 3,000 images. A perceptron of 16 units, in place of 256, stands in for AlexNet.
  peers:
    <<: *noisy
    kind: f1_table
    noises: [symmetric-40, pair-flip-40]
    methods: [geld, aum, cartography, forgetting, el2n, vog, vog-norms, vog-elements]
