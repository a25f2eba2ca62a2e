# The paper's claims about noise, with a small convnet that two cores train from scratch.
# docs/results/paper.md has the verdicts, beside those of `laptop`.
name: pixels
# A fit takes a few seconds, which is about as long as importing PyTorch.
batch_folds: true

datasets:
  # 500 test images select epochs, and 3,000 others measure accuracy.
  fashion_mnist: { title: Fashion-MNIST, limit: 3000, validation_limit: 500, test_limit: 3000 }

noises:
  clean: { title: No noise }
  symmetric-20: { kind: symmetric, rate: 0.2, title: Symmetric 20% }
  symmetric-40: { kind: symmetric, rate: 0.4, title: Symmetric 40% }
  symmetric-60: { kind: symmetric, rate: 0.6, title: Symmetric 60% }
  pair-flip-20: { kind: pair_flip, rate: 0.2, title: Pair-flip 20% }
  pair-flip-40: { kind: pair_flip, rate: 0.4, title: Pair-flip 40% }
  pair-flip-60: { kind: pair_flip, rate: 0.6, title: Pair-flip 60% }
  salt-20: { kind: salt_and_pepper, rate: 0.2, title: Salt and pepper 20% }

learners:
  # Of the networks that fit in under five seconds, this one had the best test accuracy and fitted
  # the most wrong labels, on images that this run does not use.
  convnet: &convnet
    kind: convnet
    widths: [32, 64, 256]
    depth: 1
    stride: 2
    epochs: 12
    batch_size: 128
    learning_rate: 0.3
    weight_decay: 0.0001
    augment: false
    select: accuracy
    cpu_bfloat16: true
  convnet-last: { <<: *convnet, select: last }

methods:
  geld: &geld { kind: geld, repeats: 2, folds: 5 }
  # Each baseline has the best F1 of two to four settings on those other images. O2U-Net's rates
  # are a tenth of the learner's, as in the paper.
  o2u_net: { cyclical_epochs: 8, cycle: 4, batch_size: 128, high_rate: 0.03, low_rate: 0.003 }
  mentor_net: { mentor: data_driven, mentor_steps: 1500 }
  co_teaching: { ramp_epochs: 6 }
  vog-elements:
    { kind: vog, reading: elements, snapshots: 4, stage: early, title: VoG (loss gradient) }
  mu-0: { <<: *geld, mu: 0, title: mu = 0 }
  mu-0.5: { <<: *geld, mu: 0.5, title: mu = 0.5 }
  mu-0.75: { <<: *geld, mu: 0.75, title: mu = 0.75 }
  mu-1: { <<: *geld, mu: 1, title: mu = 1 }
  mu-1.25: { <<: *geld, mu: 1.25, title: mu = 1.25 }
  mu-1.5: { <<: *geld, mu: 1.5, title: mu = 1.5 }
  mu-2: { <<: *geld, mu: 2, title: mu = 2 }
  geld-last: { <<: *geld, learner: convnet-last, title: GELD (last epoch) }

experiments:
  claims:
    measured_only: true
    fewer_datasets: true
    caption: &small >-
      3,000 images of Fashion-MNIST stand in for CIFAR-10, a small convnet for every method's
      network, and K = 2, M = 5 for 5 and 6.
  regime: &grid
    datasets: [fashion_mnist]
    noises: [clean, symmetric-40, pair-flip-40]
    learners: [convnet]
    caption: *small
  figure_08: &noisy
    <<: *grid
    noises: [symmetric-20, symmetric-40, symmetric-60, pair-flip-20, pair-flip-40, pair-flip-60]
    methods: [geld, loss, ave_loss, o2u_net, mentor_net, co_teaching, vog, vog-elements]
  figure_11: { <<: *noisy, noises: [salt-20] }
  figure_17: &terms
    { <<: *noisy, kind: histograms, noises: [symmetric-40, pair-flip-40], methods: [geld], trials: 3 }
  # The same for fold models that are kept as they end, with the wrong labels memorised.
  memorised: { <<: *terms, noises: [symmetric-40], methods: [geld-last] }
  table_1:
    <<: *noisy
    kind: f1_table
    noises: [pair-flip-20, pair-flip-40, pair-flip-60]
    methods: [mu-0, mu-0.5, mu-0.75, mu-1, mu-1.25, mu-1.5, mu-2]
