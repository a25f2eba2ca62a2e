# Section 6 with the paper's settings, for GPUs. docs/how-to/paper.md gives its cost, and
# docs/explanation/reproduction.md the points at which the paper leaves a setting open.
name: paper

datasets:
  cifar10: { title: CIFAR-10 }
  cifar100: { title: CIFAR-100 }
  # Half of the test set is kept from every fit, to measure accuracy on.
  cifar10-tested: { kind: cifar10, title: CIFAR-10, validation_limit: 5000 }
  cifar100-tested: { kind: cifar100, title: CIFAR-100, validation_limit: 5000 }
  cifar10-lt: { kind: cifar10, title: CIFAR-10-LT, imbalance: 20 }
  cifar100-lt: { kind: cifar100, title: CIFAR-100-LT, imbalance: 20 }
  iris: { title: Iris }
  mammographic: { title: Mammographic }
  haberman: { title: Haberman }
  abalone: { title: Abalone }
  # These two cannot be downloaded freely. Their experiments are left out until they have a path.
  ava: { title: AVA, path: null }
  clothing1m: { title: Clothing1M, path: null }

noises:
  symmetric-20: { kind: symmetric, rate: 0.2, title: Symmetric 20% }
  symmetric-40: { kind: symmetric, rate: 0.4, title: Symmetric 40% }
  symmetric-60: { kind: symmetric, rate: 0.6, title: Symmetric 60% }
  pair-flip-20: { kind: pair_flip, rate: 0.2, title: Pair-flip 20% }
  pair-flip-40: { kind: pair_flip, rate: 0.4, title: Pair-flip 40% }
  pair-flip-60: { kind: pair_flip, rate: 0.6, title: Pair-flip 60% }
  salt-20: { kind: salt_and_pepper, rate: 0.2, title: Salt and pepper 20% }
  salt-40: { kind: salt_and_pepper, rate: 0.4, title: Salt and pepper 40% }

learners:
  sigmoid_mlp: { epochs: 10000, search_widths: [4, 16, 64], search_rates: [0.001, 0.01, 0.1] }
  # MentorNet's 39,000 steps, with the rate falling after 19,531, 25,000 and 30,000.
  student: { kind: resnet34, epochs: 100, decay_after: [50, 64, 77], weight_decay: 2e-4 }
  clothing: &clothing
    kind: resnet101
    pretrained: microsoft/resnet-101
    epochs: 50
    batch_size: 16
    learning_rate: 1e-6
    decay_factor: 1
    weight_decay: 5e-4
  # The paper gives no rate for this stage.
  clothing-final:
    { <<: *clothing, epochs: 10, batch_size: 128, learning_rate: 0.01, decay_every: 5, decay_factor: 0.1 }

methods:
  geld: { repeats: 5, folds: 6, mu: 1 }
  ave_loss: { last_epochs: 100 }
  # For the perceptron and ResNet-101, which train for other numbers of epochs: the last half.
  ave-loss-half: { kind: ave_loss, title: AveLoss }
  o2u_net: { pretraining_epochs: 250, cyclical_epochs: 250 }
  o2u-perceptron:
    { kind: o2u_net, cyclical_epochs: 250, high_rate: null, low_rate: null, title: O2U-Net }
  mentor-pd: { kind: mentor_net, mentor: predefined, learner: student, title: MentorNet (PD) }
  mentor-dd: { kind: mentor_net, mentor: data_driven, learner: student, title: MentorNet (DD) }
  co_teaching: { learner: cnn9 }
  vog-raw: { kind: vog, normalise: false, title: VoG }
  vog-elements:
    { kind: vog, reading: elements, snapshots: 10, stage: spread, title: VoG (loss gradient) }
  vog-norms:
    { kind: vog, reading: norms, snapshots: 200, normalise: false, title: VoG (as worded) }
  aum: { first_epochs: 40 }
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
  geld-alexnet: { kind: geld, learner: alexnet, title: GELD (AlexNet) }
  geld-50x50: { kind: geld, repeats: 50, folds: 50, title: GELD }
  geld-subset: { kind: geld, subset: 0.25, title: GELD (a quarter of the rows) }
  geld-dropout: { kind: geld, dropout: 0.2, title: GELD (dropout passes) }
  geld-warm: { kind: geld, warm_start: true, title: GELD (warm start) }

experiments:
  claims: {}
  regime:
    datasets: [cifar10-tested, cifar100-tested]
    noises: [clean, symmetric-40]
    learners: [resnet34]
    trials: 1
  theory: { scaling: raw }
  figure_08: &noisy
    datasets: [cifar10]
    noises: [symmetric-20, symmetric-40, symmetric-60, pair-flip-20, pair-flip-40, pair-flip-60]
    learners: [resnet34]
    methods: [geld, loss, ave_loss, o2u_net, mentor-pd, mentor-dd, co_teaching, vog, vog-elements]
    trials: 3
  figure_09: { <<: *noisy, datasets: [cifar100] }
  figure_10: { kind: noise_samples, datasets: [cifar10] }
  figure_11: { <<: *noisy, datasets: &both [cifar10, cifar100], noises: [salt-20, salt-40] }
  figure_12:
    kind: small_margins
    datasets: &uci [iris, mammographic, haberman, abalone]
    learners: [sigmoid_mlp]
    methods: [geld, loss, ave-loss-half, o2u-perceptron]
  figure_13: &extremes { kind: extremes, datasets: [ava], learners: [resnet101] }
  figure_14: { <<: *extremes, end: lowest }
  figure_15: &tail
    kind: long_tail
    datasets: [cifar10-lt]
    learners: [resnet34]
    methods: [geld, loss, ave_loss, o2u_net, vog-raw]
    caption: VoG is not normalised by class.
  figure_16: { <<: *tail, datasets: [cifar100-lt] }
  figure_17:
    { kind: histograms, datasets: [cifar10], noises: [symmetric-40, pair-flip-40], learners: [resnet34] }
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
    methods: [loss, ave-loss-half, o2u_net, bnn, geld, random]
    published: table_3
  table_4: { <<: *flips, methods: [4x5, 5x6, 5x8, 5x10], published: table_4 }
  table_5:
    <<: *flips
    methods: [geld, o2u_net, co_teaching, mentor-pd, mentor-dd, ave_loss, loss, geld-alexnet]
    published: table_5
    stands_for: { MentorNet (PD): MentorNet, MentorNet (DD): MentorNet }
  table_6:
    <<: *noisy
    kind: timing
    noises: [pair-flip-20]
    methods: [o2u_net, geld, geld-subset, geld-dropout, geld-warm]
    published: table_6
    caption: A worker is a GPU only if each job had one to itself. The paper's are RTX 3090s.
  table_7:
    kind: cleaning
    datasets: [clothing1m]
    learners: [clothing]
    final_learner: clothing-final
    methods: [random, geld-50x50]
    trials: 1
    published: table_7
    caption: The paper quotes its other three values from O2U-Net's authors.
  peers:
    <<: *noisy
    kind: f1_table
    datasets: *both
    methods: [geld, aum, cartography, forgetting, el2n]
  variants:
    <<: *noisy
    kind: f1_table
    noises: [pair-flip-20]
    methods: [geld, geld-subset, geld-dropout, geld-warm, vog, vog-norms]
