# The default run: scikit-learn's digits, so it needs no network. README.md lists every key.
name: default
seed: 0

noises:
  symmetric-20: { kind: symmetric, rate: 0.2 }
  pair-flip-20: { kind: pair_flip, rate: 0.2 }

methods:
  geld: { repeats: 5, folds: 6, mu: 1 }

experiments:
  label_noise:
    datasets: [digits]
    noises: [symmetric-20, pair-flip-20]
    learners: [numpy_mlp]
    methods: [geld, loss, ave_loss]
    trials: 2
    r: [0.8, 0.9, 1, 1.1, 1.2]
