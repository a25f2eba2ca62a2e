# The default run: scikit-learn's digits, so it needs no network. README.md lists every key.
name: default
seed: 0

datasets:
  # 60 validation rows select epochs, and the other 240 are the test rows.
  digits-balanced: { kind: digits, validation_limit: 60 }
  digits-long-tail: { kind: digits, validation_limit: 60, imbalance: 20 }

noises:
  symmetric-20: { kind: symmetric, rate: 0.2 }
  pair-flip-20: { kind: pair_flip, rate: 0.2 }

methods:
  geld: { repeats: 5, folds: 6, mu: 1 }
  geld-1x3: { kind: geld, repeats: 1, folds: 3 }

experiments:
  label_noise:
    datasets: [digits]
    noises: [symmetric-20, pair-flip-20]
    learners: [numpy_mlp]
    methods: [geld, loss, ave_loss]
    trials: 2
    r: [0.8, 0.9, 1, 1.1, 1.2]
  theory: { scaling: raw }
  weighting_noisy:
    kind: weighting
    datasets: [digits-balanced]
    noises: [symmetric-20]
    learners: [numpy_mlp]
    methods: [geld-1x3]
    trials: 2
  weighting_long_tail:
    kind: weighting
    datasets: [digits-long-tail]
    learners: [numpy_mlp]
    methods: [geld-1x3]
    trials: 2
