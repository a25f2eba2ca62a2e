# The claims that matter most, with a convnet that learns from pixels, in minutes of one GPU.
# docs/how-to/paper.md says what to look for.
name: trial
device: cuda
jobs_per_gpu: 2
# A fit takes a few seconds, which is less than starting PyTorch and opening the GPU.
batch_folds: true
checkpoint_seconds: 30

datasets:
  # 2,000 test images select epochs, and the other 8,000 measure accuracy.
  cifar10: { title: CIFAR-10, limit: 20000, validation_limit: 2000 }

noises:
  clean: { title: No noise }
  symmetric-40: { kind: symmetric, rate: 0.4, title: Symmetric 40% }
  pair-flip-40: { kind: pair_flip, rate: 0.4, title: Pair-flip 40% }

learners:
  # Without augmentation, so that it can come to fit wrong labels. `regime` shows whether it does.
  convnet: { epochs: 24, augment: false, select: accuracy }

methods:
  geld: { repeats: 2, folds: 5 }

experiments:
  regime: &grid
    datasets: [cifar10]
    noises: [clean, symmetric-40, pair-flip-40]
    learners: [convnet]
    trials: 3
    caption: &small >-
      A convnet that learns a part of the images from scratch stands in for ResNet-34, and K = 2,
      M = 5 for 5 and 6.
  figure_08: &noisy
    { <<: *grid, noises: [symmetric-40, pair-flip-40], methods: [geld, loss, ave_loss] }
  figure_17: { <<: *noisy, kind: histograms, methods: [geld] }
  claims: { caption: *small, measured_only: true }
